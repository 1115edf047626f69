// The truncated draws of Variates.h. All use rejection, since inverting a CDF is slow and fails in
// far tails.
#include "runtime/math/Special.h"
#include "runtime/random/Support.h"
#include "runtime/random/Variates.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace lacewing::runtime {
namespace {

/// Robert (1995), "Simulation of truncated normal variables": an exponential proposal for a tail.
double drawNormalTail(Random &random, double lower, double upper) {
  const double peak = 1 / (lower / 2 + std::hypot(lower / 2, 1.0));
  const double rate = lower + peak;
  while (true) {
    const double excess = random.exponential() / rate;
    if (lower + excess <= upper && 2 * random.exponential() >= (excess - peak) * (excess - peak))
      return lower + excess;
  }
}

/// A uniform proposal, for an interval over which the density varies little.
double drawNormalSlab(Random &random, double lower, double upper) {
  const double mode = std::max(lower, 0.0);
  while (true) {
    const double x = std::lerp(lower, upper, random.uniform());
    if (random.exponential() >= (x - mode) * (x / 2 + mode / 2))
      return x;
  }
}

/// One side of an envelope for exp(-drop(t)), where drop is convex with its minimum of 0 at t = 0.
/// It is flat out to `width`, and then follows the chord from the origin, which convexity keeps
/// below drop. See Devroye (1986), "Non-uniform random variate generation", section VII.2.
struct Flank {
  /// Chooses a width at which drop has just passed 1, so over a fifth of proposals are accepted.
  template <typename Drop>
  Flank(const Drop &drop, double bound, double guess) : sign(bound < 0 ? -1 : 1) {
    const double room = std::min(std::abs(bound), std::numeric_limits<double>::max());
    width = std::min(guess, room);
    while (width < room && drop(sign * width) < 1)
      width = std::min(2 * width, room);
    while (drop(sign * width / 2) > 1)
      width /= 2;
    if (width < room) {
      edgeDrop = drop(sign * width);
      tailArea = std::exp(-edgeDrop) * width / edgeDrop;
    }
  }
  [[nodiscard]] double area() const { return width + tailArea; }

  double sign;
  double width = 0;
  double edgeDrop = 0;
  double tailArea = 0;
};

/// Draws from exp(-drop(t)) on [lower, upper], which holds the mode 0. `guess` is a rough scale.
template <typename Drop>
double drawLogConcave(Random &random, const Drop &drop, double lower, double upper, double guess) {
  const Flank left(drop, lower, guess), right(drop, upper, guess);
  while (true) {
    const bool goLeft = random.uniform() * (left.area() + right.area()) < left.area();
    const Flank &flank = goLeft ? left : right;
    double distance = random.uniform() * flank.area();
    double envelopeDrop = 0;
    if (distance > flank.width) {
      envelopeDrop = flank.edgeDrop + random.exponential();
      distance = flank.width * envelopeDrop / flank.edgeDrop;
    }
    const double t = flank.sign * distance;
    if (t >= lower && t <= upper && random.exponential() >= drop(t) - envelopeDrop)
      return t;
  }
}

/// Roughly how far a log density with this slope and curvature goes before it has dropped by 1.
double scaleOf(double slope, double curvature) {
  return 1.5 / (std::abs(slope) + std::sqrt(curvature));
}

double logit(double p) { return std::log(p) - std::log1p(-p); }

} // namespace

double drawTruncatedNormal(Random &random, double lower, double upper) {
  if (!(lower < upper))
    return lower == upper && std::isfinite(lower) ? lower : kNaN;
  if (-lower > upper)
    return -drawTruncatedNormal(random, -upper, -lower);
  if ((upper - lower) * std::max(lower, 1.0) < 1.5)
    return drawNormalSlab(random, lower, upper);
  if (lower > 0.5)
    return drawNormalTail(random, lower, upper);
  while (true) {
    const double x = lower >= 0 ? std::abs(random.normal()) : random.normal();
    if (x >= lower && x <= upper)
      return x;
  }
}

double drawTruncatedGamma(Random &random, double shape, double lower, double upper) {
  lower = std::max(lower, 0.0);
  if (!std::isfinite(shape) || !std::isfinite(lower) || !(lower <= upper) ||
      (shape <= 0 && lower == 0))
    return kNaN;
  if (lower == upper)
    return lower;
  // Most bounds hardly bind, so one plain draw usually settles it.
  if (const double x = drawGamma(random, shape); x >= lower && x <= upper)
    return x;
  // The density of t = log(x / mode) is log-concave for every shape.
  const double mode = std::clamp(shape, lower, upper);
  const auto drop = [=](double t) { return mode * std::expm1(t) - shape * t; };
  const double t = drawLogConcave(random, drop, std::log(lower / mode), std::log(upper / mode),
                                  scaleOf(shape - mode, mode));
  return std::clamp(keepPositive(mode * std::exp(t)), lower, upper);
}

double drawTruncatedBeta(Random &random, double a, double b, double lower, double upper) {
  lower = std::max(lower, 0.0);
  upper = std::min(upper, 1.0);
  if (!isPositiveFinite(a) || !isPositiveFinite(b) || !(lower <= upper))
    return kNaN;
  if (const double x = drawBeta(random, a, b); x >= lower && x <= upper)
    return x;
  // The density of the logit is log-concave for all shapes.
  const double low = logit(lower), high = logit(upper);
  if (low >= high)
    return lower;
  const double mode = std::clamp(std::log(a) - std::log(b), low, high);
  const auto energy = [=](double u) { return a * softplus(-u) + b * softplus(u); };
  const auto drop = [&, least = energy(mode)](double t) { return energy(mode + t) - least; };
  const double p = logistic(mode), q = logistic(-mode);
  const double t = drawLogConcave(random, drop, low - mode, high - mode,
                                  scaleOf(a * q - b * p, (a + b) * p * q));
  return std::clamp(keepInUnitInterval(logistic(mode + t)), lower, upper);
}

} // namespace lacewing::runtime
