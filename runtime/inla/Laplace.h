#pragma once
#include "runtime/inla/Projections.h"

namespace lacewing::runtime {

/// The field given one value of the hyperparameters, and its Gaussian approximation at the mode.
class Laplace {
public:
  Laplace(const LatentModel &description, State &memory);

  /// The Laplace approximation of the joint density of the data and of hyperparameters on their
  /// unconstrained scale, as a logarithm; minus infinity if the field has no mode.
  double approximate(std::span<const double> position);

  /// Sets the hyperparameters, and returns the terms of the log density that the field is not in.
  [[nodiscard]] double place(std::span<const double> position);
  /// Moves `mode` to the mode by Newton's method. Returns the rest of approximate().
  [[nodiscard]] double findMode();
  /// Whether Newton's method comes back to the mode just found from starts far around it.
  [[nodiscard]] bool isOnlyMode();
  /// Whether one of the first elements, which are the top-level ones, has a plateau or a second
  /// peak.
  [[nodiscard]] bool hasFarMass();
  /// The field's terms of the log density at x. It leaves their derivatives in the state.
  double expandAt(std::span<const double> x);
  /// Of the integral of exp(-x' Q x / 2) under the constraints, for the Q last factorised.
  [[nodiscard]] double logVolume() const {
    return logUnitVolume - field.factor.logDeterminant() / 2;
  }

  const LatentModel &model;
  State &state;
  Field field;
  const Projections likelihoods;
  const Projections readouts;
  /// The last mode found, from which the next search starts.
  std::vector<double> mode;

private:
  /// For where Q is not definite. Each convex likelihood counts as concave, and by enough to keep
  /// the steps from leaping over a mode.
  [[nodiscard]] bool factoriseUphill();

  double logUnitVolume = 0;
  std::vector<double> x, gradient, step, trial;
};

/// Of a step of Newton's method, in nanoseconds.
[[nodiscard]] double newtonWork(const Field &field);

} // namespace lacewing::runtime
