#include "compiler/bind/Solvers.h"

#include "compiler/ir/Schedule.h"

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;

std::vector<Computation> bodyOf(const Program &program, const runtime::Block &call,
                                std::int32_t instance) {
  std::vector<bool> wanted(program.cellCount());
  std::vector<bool> varies(program.cellCount());
  for (const Cell cell : call.operands[call.intrinsic->functionValues][instance])
    wanted[cell] = true;
  for (const CellLists &variables : std::span(call.operands).subspan(call.intrinsic->firstVariable))
    for (const Cell cell : variables[instance])
      varies[cell] = true;
  const std::vector<bool> variables = varies;
  const std::vector<Computation> needed = neededFor(program.computations, wanted);
  for (const Stage &stage : schedule(needed)) {
    const Computation &plate = needed[stage.plate];
    const Reads reads(plate);
    for (const std::int32_t k : stage.instancesOf(plate)) {
      bool affected = false;
      reads(k, [&](Cell cell) { affected = affected || varies[cell]; });
      plate.forEachWrite(k, [&](Cell cell) { varies[cell] = varies[cell] || affected; });
    }
  }
  return restrictToCells(needed, [&](Cell cell) { return varies[cell] && !variables[cell]; });
}

} // namespace

void attachSolverBodies(Program &program) {
  for (Computation &plate : program.computations)
    for (std::int32_t k = 0; plate.block && plate.block->intrinsic->solve && k < plate.count; ++k)
      plate.bodies.push_back(bodyOf(program, *plate.block, k));
}

} // namespace lacewing
