#pragma once
#include "compiler/codegen/Workshop.h"
#include "compiler/ir/Interpreter.h"
#include "runtime/model/Interval.h"

namespace lacewing {

/// Evaluates parts of a model at values of one's own choosing, with the interpreter.
class Sandbox {
public:
  explicit Sandbox(const Dependence &dependence);

  /// With its stored values up to date, and room for what the workshop has compiled so far.
  [[nodiscard]] runtime::State stateAt(std::span<const double> cells) const;
  /// Of `cells`, given the parameters in `state`; NaN for those that must be simulated.
  [[nodiscard]] std::vector<double> valuesOf(std::span<const ir::Cell> cells,
                                             runtime::State &state) const;

  ir::Interpreter interpreter;
  Workshop workshop;
  const runtime::Routine refresh;
};

/// The sum of `densities` at a state whose stored values are up to date.
[[nodiscard]] double logDensityOf(std::span<const ir::Density> densities,
                                  const runtime::State &state);

[[nodiscard]] std::vector<ir::Density> densitiesOf(const Dependence &dependence,
                                                   const UnknownSet &unknowns);
/// The plates of the unknown's own distribution.
[[nodiscard]] std::vector<ir::Density> priorOf(const Dependence &dependence, int unknown);

[[nodiscard]] inline runtime::Interval intervalOf(const ir::Program &program, ir::Cell cell) {
  return {program.bounds.lower[cell], program.bounds.upper[cell]};
}

/// "a, b[1] and c"; a long list is cut short.
[[nodiscard]] std::string listOf(const ir::Program &program, std::span<const ir::Cell> cells);

} // namespace lacewing
