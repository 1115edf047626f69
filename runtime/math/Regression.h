#pragma once
#include <span>
#include <vector>

namespace lacewing::runtime {

/// A column as a linear combination of a few others.
struct Regression {
  /// In the order chosen.
  std::vector<std::size_t> predictors;
  std::vector<double> coefficients;
  /// The length of what is left of the column, as a share of its own.
  double residual = 1;
};

/// Least squares of one of `columns` on the rest, with no intercept. It adds the most useful
/// predictor for as long as that helps, up to `most` of them. A column with NaN is never chosen.
[[nodiscard]] Regression regressForward(std::vector<std::vector<double>> columns,
                                        std::size_t response, std::size_t most);

/// The cosine of the angle between two vectors: their correlation, if both are centred.
[[nodiscard]] double cosineOf(std::span<const double> a, std::span<const double> b);

} // namespace lacewing::runtime
