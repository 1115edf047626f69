#pragma once
#include "runtime/inla/Criteria.h"
#include "runtime/inla/InlaModel.h"
#include "runtime/inla/Marginal.h"
#include "runtime/inla/Strategy.h"

#include <string>
#include <variant>

namespace lacewing::runtime {

/// The estimated error, in posterior sd, past which an approximation is not trusted.
inline constexpr double kMostInlaError = 0.05;

struct InlaSettings {
  Strategy strategy = Strategy::Propagation;
  bool giveUpIfInaccurate = true;
  int threads = 1;
};

struct InlaFit {
  /// The largest estimated error in a mean or an sd, in posterior sd.
  double error = NAN;
  /// By monitor. Empty if the error is too large and the caller asked to give up then.
  std::vector<Marginal> marginals;
  double logMarginalLikelihood = NAN;
  /// If the model has `observations`.
  std::optional<Criteria> criteria;
  /// Whether the hyperparameters were integrated by a central composite design, or else on a grid.
  bool composite = false;
  std::size_t points = 0;
};

struct InlaFailure {
  std::string reason;
};

/// Integrated nested Laplace approximation (Rue, Martino and Chopin 2009), from the state `start`.
///
/// It departs from the paper in correcting the approximation at each point of the design, by
/// expectation propagation and the leading term beyond it, and in estimating the error that is
/// left.
[[nodiscard]] std::variant<InlaFit, InlaFailure>
fitInla(const InlaModel &model, State &start, const InlaSettings &settings, const Watch &watch);

} // namespace lacewing::runtime
