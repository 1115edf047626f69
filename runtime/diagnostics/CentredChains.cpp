#include "runtime/diagnostics/CentredChains.h"

#include "runtime/math/Lanes.h"
#include "runtime/math/Limits.h"

#include <unsupported/Eigen/FFT>

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <utility>

namespace lacewing::runtime {
namespace {

/// By this lag, direct sums have cost about as much as a Fourier transform for all lags.
constexpr std::size_t kDirectLags = 128;

LACEWING_VECTORISED double sumOfProducts(const double *left, const double *right,
                                         std::size_t count) {
  // Four running sums hide the latency of an addition.
  Lanes a{}, b{}, c{}, d{};
  std::size_t i = 0;
  for (; i + 4 * kLaneCount <= count; i += 4 * kLaneCount) {
    a += lanesAt(left + i) * lanesAt(right + i);
    b += lanesAt(left + i + kLaneCount) * lanesAt(right + i + kLaneCount);
    c += lanesAt(left + i + 2 * kLaneCount) * lanesAt(right + i + 2 * kLaneCount);
    d += lanesAt(left + i + 3 * kLaneCount) * lanesAt(right + i + 3 * kLaneCount);
  }
  double sum = sumOf((a + b) + (c + d));
  for (; i < count; ++i)
    sum += left[i] * right[i];
  return sum;
}

/// The inverse transform of the chains' total power spectrum. Padding keeps lags from wrapping.
std::vector<double> laggedSumsByFourier(std::span<const double> deviations, std::size_t length) {
  thread_local Eigen::FFT<double> fourier({}, Eigen::FFT<double>::HalfSpectrum);
  std::vector<double> padded(std::bit_ceil(2 * length));
  const auto size = static_cast<Eigen::Index>(padded.size());
  std::vector<std::complex<double>> spectrum(size / 2 + 1), power(size / 2 + 1);
  for (std::size_t start = 0; start < deviations.size(); start += length) {
    std::ranges::copy(deviations.subspan(start, length), padded.begin());
    fourier.fwd(spectrum.data(), padded.data(), size);
    for (std::size_t i = 0; i < power.size(); ++i)
      power[i] += std::norm(spectrum[i]);
  }
  fourier.inv(padded.data(), power.data(), size);
  return padded;
}

LACEWING_VECTORISED double subtractMean(std::span<double> values) {
  // Sums of differences from one value keep their digits when the mean dwarfs the spread.
  const double origin = std::isfinite(values[0]) ? values[0] : 0;
  Lanes sums{};
  std::size_t i = 0;
  for (; i + kLaneCount <= values.size(); i += kLaneCount)
    sums += lanesAt(&values[i]) - origin;
  double sum = sumOf(sums);
  for (; i < values.size(); ++i)
    sum += values[i] - origin;
  const double offset = sum / values.size();
  for (double &value : values)
    value = (value - origin) - offset;
  return origin + offset;
}

} // namespace

double centre(std::span<double> values) { return subtractMean(values); }

double sumOfSquares(std::span<const double> values) {
  return sumOfProducts(values.data(), values.data(), values.size());
}

CentredChains::CentredChains(std::vector<double> draws, std::size_t length)
    : deviations_(std::move(draws)), length_(length) {
  std::vector<double> means(deviations_.size() / length);
  for (std::size_t chain = 0; chain < means.size(); ++chain)
    means[chain] = centre(std::span(deviations_).subspan(chain * length, length));
  centre(means);
  const double squares = sumOfSquares(deviations_);
  within_ = squares / (means.size() * (length - 1));
  pooled_ = squares / deviations_.size() + sumOfSquares(means) / (means.size() - 1);
}

double CentredChains::rhat() const { return std::sqrt(pooled_ / within_); }

double CentredChains::autocovariance(std::size_t lag) {
  if (lag >= kDirectLags) {
    if (laggedSums_.empty())
      laggedSums_ = laggedSumsByFourier(deviations_, length_);
    return laggedSums_[lag] / deviations_.size();
  }
  double sum = 0;
  for (std::size_t start = 0; start < deviations_.size(); start += length_)
    sum += sumOfProducts(&deviations_[start], &deviations_[start + lag], length_ - lag);
  return sum / deviations_.size();
}

double CentredChains::effectiveSize() {
  if (length_ < 3 || !isPositiveFinite(pooled_))
    return kNaN;
  const auto correlation = [&](std::size_t lag) {
    return 1 - (within_ - autocovariance(lag)) / pooled_;
  };
  // In a reversible chain the sums of lags (0, 1), (2, 3), ... are positive and decreasing.
  std::size_t lag = 0;
  double even = 1;
  double pair = even + correlation(1);
  double smallestPair = pair;
  double sumOfPairs = 0;
  while (pair > 0 && lag + 5 < length_) {
    smallestPair = std::min(smallestPair, pair);
    sumOfPairs += smallestPair;
    lag += 2;
    even = correlation(lag);
    pair = even + correlation(lag + 1);
  }
  // Ending on half of the next even lag steadies the estimate for antithetic chains. With no pair
  // to sum, the draws count for half.
  const double lastTerm = pair >= 0 ? even : std::max(even, 0.0);
  const double time = lag == 0 ? 2 : 2 * sumOfPairs - 1 + lastTerm;
  const auto count = static_cast<double>(deviations_.size());
  return count / std::max(time, 1 / std::log10(count));
}

} // namespace lacewing::runtime
