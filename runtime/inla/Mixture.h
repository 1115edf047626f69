#pragma once
#include "runtime/diagnostics/Summary.h"

namespace lacewing::runtime {

/// A normal distribution bent by the first Cornish-Fisher term.
struct SkewedNormal {
  double mean = 0;
  double sd = 1;
  double skewness = 0;

  /// The value that corresponds to the standard normal `z`.
  [[nodiscard]] double at(double z) const;
  [[nodiscard]] double cdf(double x) const;
};

/// The moments and quantiles of a mixture whose `weights` add up to one.
[[nodiscard]] Summary summariseMixture(std::span<const SkewedNormal> parts,
                                       std::span<const double> weights);

} // namespace lacewing::runtime
