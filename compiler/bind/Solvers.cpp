#include "compiler/bind/Solvers.h"

#include "compiler/ir/Schedule.h"

#include <algorithm>
#include <set>

namespace lacewing {
namespace {

using namespace ir;

/// What the function of one call of a solver is computed from.
struct FunctionSlice {
  std::vector<Computation> needed;
  /// By cell: the variables of the function, and then also whatever depends on them.
  std::vector<bool> variables;
  std::vector<bool> varies;

  FunctionSlice(const Program &program, const runtime::Block &call, std::int32_t instance)
      : variables(program.cellCount()) {
    std::vector<bool> wanted(program.cellCount());
    for (const std::size_t operand : call.intrinsic->functionValues)
      for (const Cell cell : call.operands[operand][instance])
        wanted[cell] = true;
    for (const CellLists &lists : std::span(call.operands).subspan(call.intrinsic->firstVariable))
      for (const Cell cell : lists[instance])
        variables[cell] = true;
    varies = variables;
    needed = neededFor(program.computations, wanted);
    for (const Stage &stage : schedule(needed)) {
      const Computation &plate = needed[stage.plate];
      const Reads reads(plate);
      for (const std::int32_t k : stage.instancesOf(plate)) {
        bool affected = false;
        reads(k, [&](Cell cell) { affected = affected || varies[cell]; });
        plate.forEachWrite(k, [&](Cell cell) { varies[cell] = varies[cell] || affected; });
      }
    }
  }

  [[nodiscard]] std::vector<Computation> body() const {
    return restrictToCells(needed, [&](Cell cell) { return varies[cell] && !variables[cell]; });
  }
};

bool callsSolver(const Computation &plate) { return plate.block && plate.block->intrinsic->solve; }

} // namespace

void storeSolverCoefficients(Program &program) {
  std::set<Cell> coefficients;
  for (const Computation &call : program.computations) {
    if (!callsSolver(call))
      continue;
    const FunctionSlice slice(program, *call.block, 0);
    for (const Computation &plate : slice.body())
      Reads{plate}(0, [&](Cell cell) {
        if (!slice.varies[cell])
          coefficients.insert(cell);
      });
  }
  if (coefficients.empty())
    return;
  for (Computation &plate : program.computations)
    for (std::int32_t k = 0; !plate.block && k < plate.count; ++k)
      plate.stored |= coefficients.contains(plate.target.wholeAt(k));
}

void attachSolverBodies(Program &program) {
  std::vector<Cell> variables;
  for (Computation &plate : program.computations) {
    if (!callsSolver(plate))
      continue;
    for (std::int32_t k = 0; k < plate.count; ++k)
      plate.bodies.push_back(FunctionSlice(program, *plate.block, k).body());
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
