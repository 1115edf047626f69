#pragma once
#include <functional>
#include <span>
#include <vector>

namespace lacewing::runtime {

using LogDensityFunction = std::function<double(std::span<const double>)>;

/// Where a climb ended.
struct Summit {
  std::vector<double> position;
  double logDensity = 0;
  /// The principal axes of the curvature there, one after another, each one sd long.
  std::vector<double> axes;
  /// Along each coordinate, with the others held fixed.
  std::vector<double> sd;
  /// The density is concave there, and its mode is near.
  bool reached = false;
};

/// Newton's method on finite differences within a growing trust region, for a log density in a few
/// unconstrained dimensions. `sd` is a guess, or empty. It stops when the squared distance to the
/// mode, in sd, is under `tolerance`.
[[nodiscard]] Summit climb(const LogDensityFunction &logDensity, std::span<const double> start,
                           std::span<const double> sd, double tolerance);

} // namespace lacewing::runtime
