#pragma once
#include "compiler/analysis/Coupling.h"
#include "compiler/analysis/Scales.h"
#include "runtime/mcmc/SparseHessian.h"

namespace lacewing {

/// Hamiltonian moves about a normal approximation to `effects`, which follows the scales.
struct WhitenedPlan {
  Scales scales;
  UnknownSet effects;
  Coupling coupling;
  std::shared_ptr<const runtime::SparseHessian> hessian;
  /// Of one proposal for the scales, and of one step of the effects, in gradients of all the
  /// unknowns.
  double scaleWork = 0;
  double stepWork = 0;
};

/// For all of `unknowns`, if the density is smooth in them and
/// the linear algebra costs less than the steps that it saves.
[[nodiscard]] std::variant<WhitenedPlan, Declined>
planWhitened(const Dependence &dependence, const UnknownSet &unknowns, const Summation &summation);

} // namespace lacewing
