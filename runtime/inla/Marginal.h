#pragma once
#include "runtime/diagnostics/Summary.h"

#include <functional>
#include <vector>

namespace lacewing::runtime {

/// What is reported of one monitor.
struct Marginal {
  Summary summary;
  /// Values with their densities; empty unless asked for, or if the monitor is discrete.
  std::vector<std::pair<double, double>> density;

  /// From the quantiles at scoresFor(withDensity), in either direction.
  [[nodiscard]] static Marginal from(double mean, double sd, std::vector<double> quantiles);
  /// From the quantile as a monotone function of the standard normal's.
  [[nodiscard]] static Marginal from(const std::function<double(double)> &quantile,
                                     bool withDensity);
  [[nodiscard]] static Marginal fromDraws(std::vector<double> draws, bool withDensity);
};

/// Quantiles of the standard normal: those of a summary, and then a regular grid.
[[nodiscard]] std::span<const double> scoresFor(bool withDensity);

/// Densities are tabulated for this many monitors, from the first.
inline constexpr std::size_t kMostDensities = 100;

} // namespace lacewing::runtime
