// The gamma draws of Variates.h, and those made by normalising them.
#include "runtime/math/Special.h"
#include "runtime/random/Support.h"
#include "runtime/random/Variates.h"

#include <algorithm>
#include <cassert>
#include <cmath>

namespace lacewing::runtime {
namespace {

/// From this shape on, a gamma draw underflows with probability below 1e-30.
constexpr double kSafeShape = 0.1;

/// Marsaglia and Tsang (2000), "A simple method for generating gamma variables", for shape >= 1.
double drawPeakedGamma(Random &random, double shape) {
  const double d = shape - 1.0 / 3;
  const double c = 1 / std::sqrt(9 * d);
  while (true) {
    const double z = random.normal();
    const double root = 1 + c * z;
    if (root <= 0)
      continue;
    const double cube = root * root * root;
    const double u = random.uniform();
    if (u < 1 - 0.0331 * (z * z) * (z * z) ||
        std::log(u) < 0.5 * z * z + d * (1 - cube + std::log(cube)))
      return d * cube;
  }
}

} // namespace

// Below shape 1, both use that Gamma(a) is distributed as Gamma(a + 1) * Uniform^(1 / a).
double drawGamma(Random &random, double shape) {
  if (!isPositiveFinite(shape))
    return kNaN;
  if (shape >= 1)
    return drawPeakedGamma(random, shape);
  const double boosted = drawPeakedGamma(random, shape + 1);
  return keepPositive(boosted * std::exp(-random.exponential() / shape));
}

double drawLogGamma(Random &random, double shape) {
  if (!isPositiveFinite(shape) || shape >= 1)
    return std::log(drawGamma(random, shape));
  const double boosted = drawPeakedGamma(random, shape + 1);
  return std::log(boosted) - random.exponential() / shape;
}

double drawBeta(Random &random, double a, double b) {
  if (std::min(a, b) < kSafeShape) {
    const double logFirst = drawLogGamma(random, a);
    return keepInUnitInterval(logistic(logFirst - drawLogGamma(random, b)));
  }
  const double first = drawGamma(random, a);
  return keepInUnitInterval(first / (first + drawGamma(random, b)));
}

void drawDirichlet(Random &random, std::span<const double> shapes, std::span<double> out) {
  assert(shapes.size() == out.size());
  const auto isShape = [](double shape) { return shape == 0 || isPositiveFinite(shape); };
  const double largest = shapes.empty() ? 0 : std::ranges::max(shapes);
  if (largest == 0 || !std::ranges::all_of(shapes, isShape)) {
    std::ranges::fill(out, kNaN);
    return;
  }
  if (largest >= 1) {
    for (std::size_t i = 0; i < out.size(); ++i)
      out[i] = shapes[i] > 0 ? drawGamma(random, shapes[i]) : 0;
  } else {
    // All the draws might underflow, so they are taken relative to the largest.
    for (std::size_t i = 0; i < out.size(); ++i)
      out[i] = shapes[i] > 0 ? drawLogGamma(random, shapes[i]) : -kInfinity;
    const double logLargest = std::ranges::max(out);
    for (double &value : out)
      value = std::exp(value - logLargest);
  }
  double total = 0;
  for (const double value : out)
    total += value;
  for (std::size_t i = 0; i < out.size(); ++i)
    out[i] = shapes[i] > 0 ? keepPositive(out[i] / total) : 0;
}

} // namespace lacewing::runtime
