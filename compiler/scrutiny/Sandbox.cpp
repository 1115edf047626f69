#include "compiler/scrutiny/Sandbox.h"

#include "compiler/analysis/Hierarchy.h"

#include <fmt/core.h>

namespace lacewing {

using namespace ir;
using runtime::State;

Sandbox::Sandbox(const Dependence &dependence)
    : workshop(dependence, interpreter), refresh(workshop.compile(dependence.stored)) {}

State Sandbox::stateAt(std::span<const double> cells) const {
  State state(cells, workshop.memorySize(), {0, 0});
  refresh.run(state);
  return state;
}

std::vector<double> Sandbox::valuesOf(std::span<const Cell> cells, State &state) const {
  const Program &program = workshop.program;
  std::vector<bool> wanted(program.cellCount());
  for (const Cell cell : cells)
    wanted[cell] = true;
  for (Cell cell = 0; cell < program.cellCount(); ++cell)
    if (program.roles[cell] == Role::Predictive)
      state[cell] = NAN;
  workshop.compile(neededFor(program.computations, wanted)).run(state);
  std::vector<double> values;
  for (const Cell cell : cells)
    values.push_back(state[cell]);
  return values;
}

double logDensityOf(std::span<const Density> densities, const State &state) {
  double total = 0;
  for (std::size_t k = 0; k < densities.size() && std::isfinite(total); ++k)
    for (const double term : evaluate(densities[k].guarded(), densities[k].count, state))
      total += term;
  return total;
}

std::vector<Density> densitiesOf(const Dependence &dependence, const UnknownSet &unknowns) {
  std::vector<Density> found;
  for (const int index : dependence.densitiesOf(unknowns))
    found.push_back(dependence.program.densities[index]);
  return found;
}

std::vector<Density> priorOf(const Dependence &dependence, int unknown) {
  std::vector<Density> found = densitiesOf(dependence, {unknown});
  std::erase_if(found,
                [&](const Density &density) { return !isPriorOf(dependence, density, unknown); });
  return found;
}

std::string listOf(const Program &program, std::span<const Cell> cells) {
  constexpr std::size_t kMostNamed = 4;
  const std::size_t named = cells.size() > kMostNamed ? kMostNamed - 1 : cells.size();
  std::string text;
  for (std::size_t k = 0; k < named; ++k)
    text += (k == 0 ? "" : (k + 1 == cells.size() ? " and " : ", ")) + program.cellName(cells[k]);
  return named < cells.size() ? fmt::format("{} and {} others", text, cells.size() - named) : text;
}

} // namespace lacewing
