#pragma once
#include "runtime/math/Limits.h"

#include <span>

namespace lacewing::runtime {

/// Estimates of the log density with which a model predicts one observation.
struct Prediction {
  /// Given all the data, that observation too.
  double fitted = kNaN;
  /// That, less the variance of the log likelihood (Watanabe 2010).
  double waic = kNaN;
  /// Given the other observations.
  double loo = kNaN;
  /// The shape of the tail of the weights behind `loo`. NaN if the tail is flat or too short.
  double paretoShape = kNaN;
};

/// From the observation's log likelihood at each draw, by the Pareto-smoothed importance sampling
/// of Vehtari, Simpson, Gelman, Yao and Gabry (2024). It equals the R package loo with `r_eff` = 1.
[[nodiscard]] Prediction predictionFrom(std::span<const double> logLikelihoods);

struct Estimate {
  double value = kNaN;
  double error = kNaN;
};

/// A sum over observations, with its standard error as a sum over a sample of them.
[[nodiscard]] Estimate totalOf(std::span<const double> terms);
[[nodiscard]] Estimate totalOf(std::span<const Prediction> predictions, double Prediction::*part);

} // namespace lacewing::runtime
