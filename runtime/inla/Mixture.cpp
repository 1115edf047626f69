#include "runtime/inla/Mixture.h"

#include "runtime/math/Special.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lacewing::runtime {
namespace {

/// The sd of z + b (z² - 1).
double bentSd(double bend) { return std::sqrt(1 + 2 * bend * bend); }
/// Its excess kurtosis, to leading order.
double bentKurtosis(double skewness) { return 4.0 / 3 * skewness * skewness; }

} // namespace

double SkewedNormal::at(double z) const {
  const double bend = skewness / 6;
  // Past its turning point the parabola is held still, so that it stays a quantile function.
  const double held = 2 * bend * z < -1 ? -0.5 / bend : z;
  return mean + sd * (held + bend * (held * held - 1)) / bentSd(bend);
}

std::pair<double, double> SkewedNormal::scoreOf(double x) const {
  const double bend = skewness / 6;
  const double scale = bentSd(bend) / sd;
  const double target = (x - mean) * scale + bend;
  const double root = std::sqrt(std::max(1e-12, 1 + 4 * bend * target));
  return {2 * target / (1 + root), scale / root};
}

Mixture::Mixture(std::span<const SkewedNormal> components, std::span<const double> shares)
    : parts(components), weights(shares) {
  double offset = 0;
  for (std::size_t k = 0; k < parts.size(); ++k)
    offset += weights[k] * (parts[k].mean - parts[0].mean);
  whole.mean = parts[0].mean + offset;
  double second = 0, third = 0, fourth = 0, own = 0;
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const auto [mean, sd, skewness] = parts[k];
    const double d = mean - whole.mean, v = sd * sd, cube = skewness * v * sd;
    second += weights[k] * (d * d + v);
    third += weights[k] * (d * (d * d + 3 * v) + cube);
    fourth +=
        weights[k] * (d * (d * (d * d + 6 * v) + 4 * cube) + (3 + bentKurtosis(skewness)) * v * v);
    own += weights[k] * skewness;
  }
  whole.sd = std::sqrt(second);
  if (second == 0)
    return;
  whole.skewness = third / (second * whole.sd);
  excess = fourth / (second * second) - 3 - bentKurtosis(whole.skewness);
  nearlyOne = std::abs(whole.skewness - own) < 0.2 && std::abs(excess) < 0.3;
}

double Mixture::at(double z) const {
  if (nearlyOne)
    return whole.at(z) + whole.sd * excess / 24 * z * (z * z - 3);
  // Newton's method, within a bracket that Chebyshev's inequality gives.
  const double probability = normalCdf(z);
  double low = whole.mean - whole.sd / std::sqrt(probability);
  double high = whole.mean + whole.sd / std::sqrt(1 - probability);
  double x = whole.mean + whole.sd * z;
  for (int iteration = 0; iteration < 50; ++iteration) {
    double excessMass = -probability, density = 0;
    for (std::size_t k = 0; k < parts.size(); ++k)
      if (weights[k] > 1e-7) {
        const auto [score, slope] = parts[k].scoreOf(x);
        excessMass += weights[k] * normalCdf(score);
        density += weights[k] * std::exp(-score * score / 2) * slope;
      }
    (excessMass < 0 ? low : high) = x;
    const double next = x - excessMass / density * std::sqrt(2 * std::numbers::pi);
    if (std::abs(excessMass) < 1e-3 * std::min(probability, 1 - probability))
      return std::clamp(next, low, high);
    x = next > low && next < high ? next : (low + high) / 2;
  }
  return x;
}

} // namespace lacewing::runtime
