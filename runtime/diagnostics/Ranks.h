#pragma once
#include <cstdint>
#include <span>
#include <vector>

namespace lacewing::runtime {

/// A draw and where it came from.
struct IndexedDraw {
  double value;
  std::uint32_t index;
};

/// The draws in ascending order. None may be NaN.
[[nodiscard]] std::vector<IndexedDraw> sortDraws(std::span<const double> draws);

/// The distances of sorted draws from `centre`, in ascending order.
[[nodiscard]] std::vector<IndexedDraw> foldDraws(std::span<const IndexedDraw> sorted,
                                                 double centre);

/// Sample quantile of type 7 in Hyndman and Fan (1996), which is R's default.
[[nodiscard]] double quantileOf(std::span<const IndexedDraw> sorted, double probability);

/// For each draw, at its index, Blom's normal score Φ⁻¹((rank - 3/8) / (count + 1/4)). Tied draws
/// share their mean rank. The indices must be a permutation.
[[nodiscard]] std::vector<double> normalScores(std::span<const IndexedDraw> sorted);

} // namespace lacewing::runtime
