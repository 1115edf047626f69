#include "runtime/mcmc/Families.h"

#include "runtime/mcmc/SliceWalk.h"
#include "runtime/random/Variates.h"

#include <array>
#include <cfloat>

namespace lacewing::runtime {
namespace {

double logDensity(Family family, double a, double b, double x) {
  if (family == Family::Normal)
    return (a + b * x) * x;
  return a * std::log(x) + b * (family == Family::Gamma ? x : std::log1p(-x));
}

double sliceStep(Family family, double a, double b, Interval interval, double current,
                 Random &random) {
  const auto density = [&](double u) {
    const Interval::Image image = interval.constrain(u);
    return logDensity(family, a, b, image.value) + image.logSlope;
  };
  const double start = interval.unconstrain(current);
  SliceWalk walk(start, density(start), 2, random);
  while (!walk.done())
    walk.report(density(walk.point()), random);
  return interval.constrain(walk.point()).value;
}

/// NaN if the untruncated distribution is improper.
double drawDirectly(Family family, double a, double b, Interval interval, Random &random) {
  const auto [lower, upper] = interval;
  if (family == Family::Normal) {
    const double sd = std::sqrt(-0.5 / b);
    const double mean = -0.5 * a / b;
    return mean + sd * (interval.unbounded() ? random.normal()
                                             : drawTruncatedNormal(random, (lower - mean) / sd,
                                                                   (upper - mean) / sd));
  }
  if (family == Family::Beta)
    return lower <= DBL_MIN && upper >= 1 - DBL_EPSILON
               ? drawBeta(random, a + 1, b + 1)
               : drawTruncatedBeta(random, a + 1, b + 1, lower, upper);
  if (!(b < 0))
    return NAN;
  return (lower <= DBL_MIN && std::isinf(upper)
              ? drawGamma(random, a + 1)
              : drawTruncatedGamma(random, a + 1, -b * lower, -b * upper)) /
         -b;
}

} // namespace

std::string_view nameOf(Family family) {
  constexpr std::array kNames{"normal", "gamma", "beta", "Dirichlet", "Wishart"};
  return kNames.at(static_cast<std::size_t>(family));
}

double drawScalar(Family family, double a, double b, Interval interval, double current,
                  Random &random) {
  double x = drawDirectly(family, a, b, interval, random);
  if (!std::isfinite(x) && std::isfinite(a + b) && !interval.unbounded())
    x = sliceStep(family, a, b, interval, current, random);
  return std::isfinite(x) ? std::clamp(x, interval.lower, interval.upper) : NAN;
}

} // namespace lacewing::runtime
