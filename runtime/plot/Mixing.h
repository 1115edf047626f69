#pragma once
// The numbers behind the plots that show how chains move.
#include "runtime/plot/Axis.h"

#include <optional>
#include <span>
#include <vector>

namespace lacewing::runtime {

/// The range of the drawable values in each of `count` runs of consecutive draws, or in each draw
/// if there are fewer. Unlike thinning, this hides no excursion.
[[nodiscard]] std::vector<std::optional<Extent>> envelopeOf(std::span<const double> chain,
                                                            std::size_t count);

struct Autocorrelation {
  /// Value i is at lag i * stride.
  std::size_t stride = 1;
  /// Empty if no chain has finite draws that vary.
  std::vector<double> values;
};

/// The mean of the chains' autocorrelations at lag 0 and up to `lags` more. The stride grows until
/// they show the correlation dying out, or reach half the length of a chain.
[[nodiscard]] Autocorrelation autocorrelationOf(std::span<const std::vector<double>> chains,
                                                std::size_t lags);

/// For each chain, a histogram of the ranks of its draws among all draws, in which chains that
/// agree have height 1. Tied draws are spread evenly over the ranks that they share.
[[nodiscard]] std::vector<std::vector<double>>
rankHistograms(std::span<const std::vector<double>> chains, std::size_t bins);

/// Pearson's, over the draws at which both are drawable. NaN if either is constant.
[[nodiscard]] double correlationOf(std::span<const std::vector<double>> first,
                                   std::span<const std::vector<double>> second);

} // namespace lacewing::runtime
