#include "runtime/inla/Mixture.h"

#include "runtime/math/Special.h"

#include <algorithm>
#include <cmath>

namespace lacewing::runtime {
namespace {

/// The sd of z + b (z² - 1).
double spread(double bend) { return std::sqrt(1 + 2 * bend * bend); }

} // namespace

double SkewedNormal::at(double z) const {
  const double bend = skewness / 6;
  return mean + sd * (z + bend * (z * z - 1)) / spread(bend);
}

double SkewedNormal::cdf(double x) const {
  const double bend = skewness / 6;
  const double target = (x - mean) / sd * spread(bend) + bend;
  return normalCdf(2 * target / (1 + std::sqrt(std::max(0.0, 1 + 4 * bend * target))));
}

Summary summariseMixture(std::span<const SkewedNormal> parts, std::span<const double> weights) {
  const auto average = [&](auto valueOf) {
    double sum = 0;
    for (std::size_t k = 0; k < parts.size(); ++k)
      sum += weights[k] * valueOf(parts[k]);
    return sum;
  };
  const double mean =
      parts[0].mean + average([&](const SkewedNormal &p) { return p.mean - parts[0].mean; });
  const double sd = std::sqrt(average(
      [&](const SkewedNormal &p) { return p.sd * p.sd + (p.mean - mean) * (p.mean - mean); }));
  const auto quantile = [&](double probability) {
    // By Chebyshev's inequality the bisection starts with these quantiles in reach.
    double x = mean;
    for (double step = 4 * sd; step > 1e-5 * sd; step /= 2)
      x += average([&](const SkewedNormal &p) { return p.cdf(x); }) < probability ? step : -step;
    return x;
  };
  return {mean, sd, quantile(0.025), quantile(0.5), quantile(0.975), NAN, NAN, NAN, NAN};
}

} // namespace lacewing::runtime
