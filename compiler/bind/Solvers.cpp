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
  std::vector<Cell> variables;
  for (Computation &plate : program.computations) {
    if (!plate.block || !plate.block->intrinsic->solve)
      continue;
    for (std::int32_t k = 0; k < plate.count; ++k)
      plate.bodies.push_back(bodyOf(program, *plate.block, k));
    for (const CellLists &operand :
         std::span(plate.block->operands).subspan(plate.block->intrinsic->firstVariable))
      variables.insert(variables.end(), operand.cells.begin(), operand.cells.end());
  }
  // What is computed from a solver's variables has no value outside it.
  std::ranges::sort(variables);
  for (const Computation &plate : program.computations)
    if (!plate.block && !variables.empty())
      Reads{plate}(0, [&](Cell cell) {
        program.origins[plate.origin].hidden |= std::ranges::binary_search(variables, cell);
      });
}

} // namespace lacewing
