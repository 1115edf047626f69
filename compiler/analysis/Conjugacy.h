#pragma once
#include "compiler/analysis/Dependence.h"
#include "compiler/ir/Loop.h"
#include "runtime/mcmc/Families.h"

#include <map>
#include <variant>

namespace lacewing {

struct ConjugateUpdate {
  runtime::Family family;
  /// By density, the effects that add up the coefficients of the family's two statistics. The
  /// `shift` of each says which statistic: 0 or 1.
  std::map<int, std::vector<ir::Effect>> coefficients;
  /// No coefficient of one member depends on another member, so all can be drawn at once.
  bool independent = true;
};

/// Finds a closed-form full conditional for each member of `unknown`.
///
/// The terms of the log density in which a member x occurs must have only the statistics of one
/// family. For example, x ~ dgamma(a, b) and y[i] ~ dpois(x * t[i]) give
///     (a - 1 + sum(y)) log x - (b + sum(t)) x.
/// Static bounds become a truncation. Under a stochastic index the coefficients go to whichever
/// member it picks.
///
/// A missed match costs speed; a false one corrupts the posterior. So whatever is unproven is
/// declined.
[[nodiscard]] std::variant<ConjugateUpdate, Declined> findConjugacy(const Dependence &dependence,
                                                                    int unknown);

} // namespace lacewing
