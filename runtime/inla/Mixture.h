#pragma once
#include <span>

namespace lacewing::runtime {

/// A normal distribution bent by the first Cornish-Fisher term.
struct SkewedNormal {
  double mean = 0;
  double sd = 1;
  double skewness = 0;

  /// The value that corresponds to the standard normal `z`.
  [[nodiscard]] double at(double z) const;
  /// The inverse of that, and its derivative.
  [[nodiscard]] std::pair<double, double> scoreOf(double x) const;
};

/// A mixture whose weights add up to one. It keeps the spans.
class Mixture {
public:
  Mixture(std::span<const SkewedNormal> components, std::span<const double> shares);
  /// The quantile that corresponds to the standard normal `z`.
  [[nodiscard]] double at(double z) const;

  /// With the same first three moments.
  SkewedNormal whole;

private:
  std::span<const SkewedNormal> parts;
  std::span<const double> weights;
  /// The kurtosis beyond that of `whole`.
  double excess = 0;
  bool nearlyOne = true;
};

} // namespace lacewing::runtime
