#include "runtime/diagnostics/Bridge.h"

#include "runtime/diagnostics/CentredChains.h"
#include "runtime/math/Matrix.h"
#include "runtime/math/Special.h"
#include "runtime/math/Vectors.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace lacewing::runtime {
namespace {

using Points = std::vector<std::span<const double>>;
using LogDensity = std::function<double(std::span<const double>)>;

/// x = mean + L z, with the moments of some points. L is diagonal where they are too few for more.
class Standardisation {
public:
  explicit Standardisation(const Points &points)
      : size(points[0].size()), dense(6 * size < points.size()), mean(size),
        factor(dense ? size * size : size) {
    const auto count = static_cast<double>(points.size());
    for (const std::span<const double> point : points)
      addMultiple(mean, 1 / count, point);
    std::vector<double> covariance(factor.size()), deviation(size);
    for (const std::span<const double> point : points) {
      std::ranges::transform(point, mean, deviation.begin(), std::minus());
      for (std::size_t j = 0; j < size; ++j)
        if (dense)
          addMultiple(std::span(covariance).subspan(j * size, size), deviation[j], deviation);
        else
          covariance[j] += deviation[j] * deviation[j];
    }
    scale(covariance, 1 / (count - 1));
    if (dense)
      choleskyFactor(covariance, factor);
    else
      std::ranges::transform(covariance, factor.begin(), [](double x) { return std::sqrt(x); });
    for (std::size_t j = 0; j < size; ++j)
      logDeterminant += std::log(column(j)[0]);
  }

  [[nodiscard]] std::vector<double> standardised(std::span<const double> point) const {
    std::vector<double> z(size);
    std::ranges::transform(point, mean, z.begin(), std::minus());
    for (std::size_t j = 0; j < size; ++j) {
      z[j] /= column(j)[0];
      addMultiple(std::span(z).subspan(j + 1, column(j).size() - 1), -z[j], column(j).subspan(1));
    }
    return z;
  }

  /// The log of the warped target over the standard normal, at `z`.
  [[nodiscard]] double logRatio(std::span<const double> z, const LogDensity &logDensity) const {
    std::vector<double> ahead = mean, behind(size);
    for (std::size_t j = 0; j < size; ++j)
      addMultiple(std::span(ahead).subspan(j, column(j).size()), z[j], column(j));
    std::ranges::transform(mean, ahead, behind.begin(),
                           [](double m, double x) { return 2 * m - x; });
    const auto [low, high] = std::minmax({logDensity(ahead), logDensity(behind)});
    return (high == -INFINITY ? high : high + softplus(low - high)) - std::numbers::ln2 +
           logDeterminant +
           (dot(z, z) + static_cast<double>(size) * std::log(2 * std::numbers::pi)) / 2;
  }

private:
  /// From the diagonal down.
  [[nodiscard]] std::span<const double> column(std::size_t j) const {
    return dense ? std::span(factor).subspan(j * (size + 1), size - j)
                 : std::span(factor).subspan(j, 1);
  }

  std::size_t size;
  bool dense;
  std::vector<double> mean;
  std::vector<double> factor;
  double logDeterminant = 0;
};

/// The squared relative error of the mean of `values`, which are worth `count` independent ones.
double relativeVariance(std::vector<double> values, double count) {
  const double mean = centre(values);
  return sumOfSquares(values) / static_cast<double>(values.size() - 1) / (mean * mean * count);
}

/// From log ratios at draws of the target, in chains of `length`, and at draws of the normal. The
/// error is that of Frühwirth-Schnatter (2004).
Estimate solveBridge(const std::vector<double> &ofTarget, std::size_t length,
                     const std::vector<double> &ofNormal) {
  // The estimate balances the chances that a point of each sample belongs to the other.
  const double logOdds =
      std::log(static_cast<double>(ofTarget.size()) / static_cast<double>(ofNormal.size()));
  std::vector<double> targetAstray(ofTarget.size()), normalAstray(ofNormal.size());
  double low = std::ranges::min(ofTarget) - 50, high = std::ranges::max(ofTarget) + 50;
  for (int halving = 0; halving < 50; ++halving) {
    const double shift = logOdds - (low + high) / 2;
    std::ranges::transform(ofTarget, targetAstray.begin(),
                           [&](double x) { return logistic(-x - shift); });
    std::ranges::transform(ofNormal, normalAstray.begin(),
                           [&](double x) { return logistic(x + shift); });
    const bool tooHigh = std::reduce(targetAstray.begin(), targetAstray.end()) >
                         std::reduce(normalAstray.begin(), normalAstray.end());
    (tooHigh ? high : low) = std::midpoint(low, high);
  }
  const double effective = std::fmin(CentredChains(targetAstray, length).effectiveSize(),
                                     static_cast<double>(ofTarget.size()));
  return {low, std::sqrt(relativeVariance(targetAstray, effective) +
                         relativeVariance(normalAstray, static_cast<double>(ofNormal.size())))};
}

} // namespace

Estimate bridgeSample(const std::vector<std::vector<std::vector<double>>> &chains,
                      const LogDensity &logDensity, Random &random) {
  // Quarters of a chain are the two or more pieces that an effective size needs.
  const std::size_t quarter = chains[0].size() / 4;
  if (quarter < 4)
    return {};
  std::array<Points, 2> halves;
  for (const auto &chain : chains)
    for (std::size_t k = 0; k < 4 * quarter; ++k)
      halves[k / (2 * quarter)].emplace_back(chain[k]);

  std::array<Estimate, 2> estimates;
  for (std::size_t half = 0; half < 2; ++half) {
    const Standardisation warp(halves[1 - half]);
    std::vector<double> ofTarget, ofNormal(2 * halves[half].size()), z(chains[0][0].size());
    for (const std::span<const double> point : halves[half])
      ofTarget.push_back(warp.logRatio(warp.standardised(point), logDensity));
    if (!std::isfinite(std::reduce(ofTarget.begin(), ofTarget.end())))
      return {};
    for (double &ratio : ofNormal) {
      random.fillNormal(z);
      ratio = warp.logRatio(z, logDensity);
    }
    estimates[half] = solveBridge(ofTarget, quarter, ofNormal);
  }
  return {std::midpoint(estimates[0].value, estimates[1].value),
          // The halves share their noise in part, through each other's moments.
          std::max(std::hypot(estimates[0].error, estimates[1].error) / 1.7,
                   std::abs(estimates[0].value - estimates[1].value) / 4)};
}

} // namespace lacewing::runtime
