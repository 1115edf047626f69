// The discrete draws of Variates.h. Small means use inversion. Large ones use the transformed
// rejection of Hörmann (1993): PTRS from "The transformed rejection method for generating Poisson
// random variables" and BTRS from "The generation of binomial random variates".
#include "runtime/math/Limits.h"
#include "runtime/math/Special.h"
#include "runtime/math/Subsets.h"
#include "runtime/random/Variates.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numbers>

namespace lacewing::runtime {
namespace {

/// Hörmann's constants hold from this mean on.
constexpr double kRejectionMean = 10;

bool isCount(double n) { return n >= 0 && n < kInfinity && n == std::floor(n); }

/// The sum of the weights, or NaN if one is negative.
double totalWeight(std::span<const double> weights) {
  double total = 0;
  for (const double weight : weights)
    total += weight >= 0 ? weight : kNaN;
  return total;
}

/// For large k, Stirling's series avoids subtracting terms of size k log k.
double logPoissonMass(double k, double mean) {
  if (k < 1000)
    return k * std::log(mean) - mean - logGamma(k + 1);
  const double excess = k - mean;
  return excess - k * std::log1p(excess / mean) - 0.5 * std::log(2 * std::numbers::pi * k) -
         (1 - 1 / (30 * k * k)) / (12 * k);
}

/// Walks up from 0, where ratio(k) is the mass of k over that of k - 1.
template <typename Ratio>
double drawByInversion(Random &random, double massOfZero, Ratio ratio) {
  // Rounding can leave the masses just short of the uniform draw; then start again.
  while (true) {
    double rest = random.uniform();
    double mass = massOfZero;
    for (double k = 0; mass > 0; mass *= ratio(++k)) {
      rest -= mass;
      if (rest <= 0)
        return k;
    }
  }
}

/// Proposes floor((2a / (1/2 - |u|) + b) u + centre) for u uniform on (-1/2, 1/2).
struct Hat {
  double a, b, centre;
  /// Away from the ends of u, a second uniform below this accepts without a test.
  double squeeze;
  /// What the proposal's density is multiplied by to cover the masses.
  double height;
};

template <typename LogMass>
double drawUnderHat(Random &random, const Hat &hat, double largest, LogMass logMass) {
  while (true) {
    const double u = random.uniform() - 0.5;
    const double v = random.uniform();
    const double margin = 0.5 - std::abs(u);
    const double k = std::floor((2 * hat.a / margin + hat.b) * u + hat.centre);
    if (k < 0 || k > largest)
      continue;
    if ((margin >= 0.07 && v <= hat.squeeze) ||
        std::log(v * hat.height / (hat.a / (margin * margin) + hat.b)) <= logMass(k))
      return k;
  }
}

} // namespace

double drawPoisson(Random &random, double mean) {
  if (!isPositiveFinite(mean))
    return mean == 0 ? 0 : kNaN;
  if (mean < kRejectionMean)
    return drawByInversion(random, std::exp(-mean), [=](double k) { return mean / k; });
  const double b = 0.931 + 2.53 * std::sqrt(mean);
  const Hat hat{.a = -0.059 + 0.02483 * b,
                .b = b,
                .centre = mean + 0.43,
                .squeeze = 0.9277 - 3.6224 / (b - 2),
                .height = 1.1239 + 1.1328 / (b - 3.4)};
  return drawUnderHat(random, hat, kInfinity, [=](double k) { return logPoissonMass(k, mean); });
}

double drawBinomial(Random &random, double p, double n) {
  if (!isProbability(p) || !isCount(n))
    return kNaN;
  if (p > 0.5)
    return n - drawBinomial(random, 1 - p, n);
  const double mean = n * p;
  if (mean < kRejectionMean) {
    const double odds = p / (1 - p);
    return drawByInversion(random, std::exp(n * std::log1p(-p)),
                           [=](double k) { return odds * (n - k + 1) / k; });
  }
  const double sd = std::sqrt(mean * (1 - p));
  const double b = 1.15 + 2.53 * sd;
  const Hat hat{.a = -0.0873 + 0.0248 * b + 0.01 * p,
                .b = b,
                .centre = mean + 0.5,
                .squeeze = 0.92 - 4.2 / b,
                .height = (2.83 + 5.1 / b) * sd};
  // Up to a constant, the mass is that of independent Poisson successes and failures. This hat
  // covers it relative to the mode.
  const auto logMass = [=](double k) {
    return logPoissonMass(k, mean) + logPoissonMass(n - k, n - mean);
  };
  const double mode = std::floor((n + 1) * p);
  return drawUnderHat(random, hat, n, [=](double k) { return logMass(k) - logMass(mode); });
}

std::size_t drawCategory(Random &random, std::span<const double> weights) {
  const double total = totalWeight(weights);
  if (!isPositiveFinite(total))
    return weights.size();
  // Counting the partial sums that the point has passed needs no unpredictable branch. They repeat
  // the additions of `total`, so a zero weight is never chosen, not even at the end.
  const double point = random.uniform();
  const double threshold = point * total < total ? point * total : std::nextafter(total, 0.0);
  std::size_t passed = 0;
  double sum = 0;
  for (const double weight : weights) {
    sum += weight;
    passed += sum <= threshold ? 1 : 0;
  }
  return passed;
}

void drawMultinomial(Random &random, std::span<const double> weights, double n,
                     std::span<double> out) {
  assert(weights.size() == out.size());
  if (!isPositiveFinite(totalWeight(weights)) || !isCount(n)) {
    std::ranges::fill(out, kNaN);
    return;
  }
  // Each count is binomial given those after it. The weight still in play is a partial sum, kept
  // in `out`, because subtracting from the total would lose small weights.
  double sum = 0;
  for (std::size_t i = 0; i < out.size(); ++i)
    out[i] = sum += weights[i];
  for (std::size_t i = out.size(); i-- > 0;) {
    out[i] = n > 0 && weights[i] > 0 ? drawBinomial(random, weights[i] / out[i], n) : 0;
    n -= out[i];
  }
}

void drawSubset(Random &random, std::span<const double> weights, double size,
                std::span<double> out) {
  std::ranges::fill(out, kNaN);
  if (!(size >= 0 && size <= static_cast<double>(weights.size())))
    return;
  auto left = static_cast<std::size_t>(size);
  const WeightedSubsets subsets(weights, left);
  if (!std::isfinite(subsets.logTotal(weights.size(), left)))
    return;
  for (std::size_t item = weights.size(); item-- > 0;) {
    const bool chosen =
        random.exponential() < subsets.logTotal(item + 1, left) - subsets.logTotal(item, left);
    out[item] = chosen ? 1 : 0;
    left -= chosen ? 1 : 0;
  }
}

} // namespace lacewing::runtime
