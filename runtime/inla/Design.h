#pragma once
#include "runtime/inla/Explorer.h"

namespace lacewing::runtime {

/// Points in the space of the hyperparameters with their posterior weights.
struct Weighted {
  /// `change` is added to each point's log density.
  explicit Weighted(std::span<const DesignPoint> all,
                    const std::function<double(const DesignPoint &)> &change = {});

  /// Of the coordinates of the hyperparameters, then of the readouts.
  struct Moments {
    std::vector<double> mean;
    std::vector<double> sd;
    /// The largest sum of the differences in a mean and in its sd, in sd.
    [[nodiscard]] double distanceTo(const Moments &other) const;
  };
  [[nodiscard]] Moments moments() const;

  std::span<const DesignPoint> points;
  /// They add up to one.
  std::vector<double> weights;
  /// Of the integral of the density.
  double logMass = 0;
};

/// A rule for integrating over the hyperparameters, and a smooth picture of their posterior.
struct Design {
  std::vector<DesignPoint> points;
  /// By coordinate, its quantile as a function of the standard normal's.
  std::vector<std::function<double(double)>> axes;
  /// Makes a position from one more uniform than there are coordinates.
  std::function<std::vector<double>(std::span<const double>)> draw;
  /// That of the rule itself, in posterior sd.
  double error = 0;
};

} // namespace lacewing::runtime
