#pragma once
#include "runtime/inla/Design.h"
#include "runtime/inla/InlaModel.h"

namespace lacewing::runtime {

/// How well a model predicts its observations.
struct Criteria {
  /// The mean deviance plus its excess over the deviance at the posterior mean of the predictors
  /// and of the unconstrained hyperparameters; and that excess.
  double dic = 0;
  double dicParameters = 0;
  /// On the scale of a deviance, with the variance of the log likelihoods as its penalty.
  double waic = 0;
  double waicParameters = 0;
  /// By observation, given all the others: the log of its density, and the probability of a value
  /// no greater. NaN where the others say too little of its predictor; `pit` may be empty.
  std::vector<double> logCpo;
  std::vector<double> pit;
};

/// By quadrature over each observation's predictor at each point of the design. Nothing if the
/// approximation fails at one.
[[nodiscard]] std::optional<Criteria> findCriteria(const InlaModel &model, Explorer &explorer,
                                                   const Weighted &design);

} // namespace lacewing::runtime
