#pragma once
#include <cstddef>
#include <vector>

namespace lacewing::runtime {

/// A linear map x = T y under which the target should look like a standard normal in y, so that
/// T T' is the inverse mass matrix. T is a lower triangular block followed by a diagonal.
struct Metric {
  /// The identity.
  Metric(std::size_t dimension, std::size_t denseCoordinates)
      : denseCount(denseCoordinates), factor(denseCount * denseCount),
        scales(dimension - denseCount, 1.0) {
    for (std::size_t i = 0; i < denseCount; ++i)
      factor[i * denseCount + i] = 1;
  }

  [[nodiscard]] std::size_t dimension() const { return denseCount + scales.size(); }

  std::size_t denseCount;
  /// The triangular block, column by column.
  std::vector<double> factor;
  /// The diagonal, for the coordinates after the block.
  std::vector<double> scales;
};

} // namespace lacewing::runtime
