#pragma once
#include "runtime/inla/ModeSearch.h"

#include <optional>

namespace lacewing::runtime {

/// A regular grid over the region where a density in a few dimensions matters. Sums over it are the
/// trapezoid rule, whose error for a smooth density falls faster than any power of the spacing.
struct Lattice {
  using Index = std::vector<int>;

  std::vector<double> origin;
  std::vector<double> spacing;
  std::vector<Index> points;

  [[nodiscard]] std::vector<double> position(const Index &index) const;

  /// Spreads out from the modes until the density is negligible, calling `logDensity` once for each
  /// of `points`, in order. Nothing if that takes too many, or if the density ends abruptly.
  [[nodiscard]] static std::optional<Lattice> cover(std::span<const Mode> modes,
                                                    const LogDensityFunction &logDensity);
};

/// The marginal distribution of one axis of a lattice, smoothly interpolated.
class AxisMarginal {
public:
  AxisMarginal(const Lattice &lattice, std::span<const double> weights, std::size_t axis);

  [[nodiscard]] double quantile(double probability) const;
  /// The mean and sd of `transform` of the axis.
  [[nodiscard]] std::pair<double, double>
  moments(const std::function<double(double)> &transform) const;
  /// A value from the part of the distribution that lattice line `line` stands for; `fraction` says
  /// how far through that part.
  [[nodiscard]] double within(int line, double fraction) const;

private:
  int firstLine = 0;
  /// The mass before each line, then 1.
  std::vector<double> lineCdf;
  /// A finer grid: the start and width of its bins, and the mass before each, then 1.
  double start = 0;
  double width = 0;
  std::vector<double> cdf;
};

} // namespace lacewing::runtime
