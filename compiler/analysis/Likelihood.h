#pragma once
#include "compiler/ir/Program.h"

/// The likelihood as computed nodes, for a program that has kept its observations.
namespace lacewing {

struct Likelihood {
  struct Observation {
    int array;
    /// Of the node's first element.
    std::int64_t offset;
  };
  std::vector<Observation> observations;
  /// By observation, its log density given its parents, with every constant. For a censored value
  /// it is the log probability of the interval.
  std::vector<ir::Cell> cells;
  /// If some data have no such density of their own, which and why.
  std::string fault;
};

/// Adds new cells that hold `value` at each of `count` instances, and returns the first.
[[nodiscard]] ir::Cell addComputedPlate(ir::Program &program, int origin, std::int64_t count,
                                        const ir::Expr &value);

[[nodiscard]] Likelihood addLikelihood(ir::Program &program);
/// The same for the nodes of any plates.
[[nodiscard]] Likelihood addLogDensities(ir::Program &program, std::span<const ir::Density> plates);

/// Adds the scalar `deviance`: -2 times the sum of the observations' log densities.
void addDeviance(ir::Program &program);

} // namespace lacewing
