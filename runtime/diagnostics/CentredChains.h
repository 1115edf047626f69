#pragma once
#include <cstddef>
#include <span>
#include <vector>

namespace lacewing::runtime {

/// Subtracts the mean from `values` and returns it. Equal values become exactly 0.
double centre(std::span<double> values);
[[nodiscard]] double sumOfSquares(std::span<const double> values);

/// Two or more equally long chains, as the variances within and between them that R-hat and the
/// effective sample size compare. Both are NaN if all the draws are equal.
class CentredChains {
public:
  /// `draws` holds one chain after another, each of `length` >= 2 draws.
  CentredChains(std::vector<double> draws, std::size_t length);

  /// The potential scale reduction of Gelman and Rubin (1992).
  [[nodiscard]] double rhat() const;
  /// Sums autocorrelations by the initial monotone sequence rule of Geyer (1992), "Practical Markov
  /// chain Monte Carlo".
  [[nodiscard]] double effectiveSize();

private:
  [[nodiscard]] double autocovariance(std::size_t lag);

  std::vector<double> deviations_;
  std::size_t length_;
  /// The mean of the chains' variances.
  double within_;
  /// The estimate of the target's variance that includes the spread of the chains' means.
  double pooled_;
  /// For every lag, the sum of the products of deviations; empty until a long lag is needed.
  std::vector<double> laggedSums_;
};

} // namespace lacewing::runtime
