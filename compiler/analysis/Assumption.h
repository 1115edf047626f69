#pragma once
#include "compiler/analysis/Dependence.h"

namespace lacewing {

/// Works out what densities become at given values of their discrete parts.
class Assumer {
public:
  explicit Assumer(const Dependence &dependence);

  /// Replaces the keys of `values`, and settles the stochastic indices that they made.
  [[nodiscard]] ir::Density assume(ir::Density density, ir::ExprMap<ir::Expr> values) const;
  /// By instance. It errs towards calling one possible.
  [[nodiscard]] std::vector<bool> findPossible(const ir::Density &plate) const;

private:
  const ir::Program &program;
  /// By cell, the first that is computed in the same way: users copy one transition matrix for each
  /// animal and year.
  std::vector<ir::Cell> originals;
};

} // namespace lacewing
