// The noncentral distributions of Special.h. Boost's densities underflow in the tails, so the log
// densities are computed here, each as a sum of positive terms relative to the largest.
#include "runtime/math/BoostPolicy.h"
#include "runtime/math/Special.h"

#include <boost/math/distributions/non_central_chi_squared.hpp>
#include <boost/math/distributions/non_central_t.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lacewing::runtime {
namespace {

using ChiSquared = boost::math::non_central_chi_squared_distribution<double, BoostPolicy>;
using StudentT = boost::math::non_central_t_distribution<double, BoostPolicy>;
using std::numbers::ln2;
using std::numbers::pi;

constexpr double kNegligible = 1e-17;

bool isChiSquared(double k, double delta) {
  return isPositiveFinite(k) && delta >= 0 && delta < kInfinity;
}
bool isStudentT(double k, double delta) { return k > 0 && std::isfinite(delta); }

/// The log of the sum over j >= 0 of root^(2j) / (j! Γ(a + j)).
double logBesselSeries(double a, double root) {
  if (root == 0)
    return -logGamma(a);
  // Term j is term j - 1 times root² / (j (a + j - 1)), so they peak where that ratio passes 1.
  const double peak = std::floor(std::hypot((a - 1) / 2, root) - (a - 1) / 2);
  const double logPeak = 2 * peak * std::log(root) - logGamma(peak + 1) - logGamma(a + peak);
  // So many terms trace a normal curve, whose area is as accurate as logPeak is.
  if (peak > 1e8)
    return logPeak + 0.5 * std::log(2 * pi / (1 / peak + 1 / (a + peak)));
  const auto ratio = [=](double j) { return (root / j) * (root / (a + (j - 1))); };
  double sum = 1;
  for (double j = peak + 1, term = 1; term > kNegligible; ++j)
    sum += term *= ratio(j);
  for (double j = peak, term = 1; j > 0 && term > kNegligible; --j)
    sum += term /= ratio(j);
  return logPeak + std::log(sum);
}

/// The log of the integral over y > 0 of y^k exp(-(y - m)² / 2), by the trapezium rule in log y,
/// which converges geometrically (Trefethen and Weideman 2014, "The exponentially convergent
/// trapezoidal rule").
double logNormalMoment(double k, double m) {
  const double power = k + 1;
  // The mode solves y (y - m) = power. Each sign of m has its own form without cancellation.
  const double larger = std::hypot(m / 2, std::sqrt(power)) + std::abs(m) / 2;
  const double mode = m > 0 ? larger : power / larger;
  const double gap = power / mode;
  const double spacing = std::min(0.12, 0.4 / std::hypot(mode, std::sqrt(power)));
  double sum = 1;
  for (const double step : {-spacing, spacing}) {
    double term = 1;
    for (int i = 1; term > kNegligible; ++i) {
      const double shift = mode * std::expm1(i * step);
      term = std::exp(power * i * step - shift * (gap + shift / 2));
      sum += term;
    }
  }
  return power * std::log(mode) - gap * gap / 2 + std::log(sum * spacing);
}

/// Beyond this the t distribution is normal to within the rounding error of its own formula.
constexpr double kNormalDegrees = 1e9;

} // namespace

double logNoncentralChiSquaredDensity(double k, double delta, double x) {
  if (!isChiSquared(k, delta) || std::isnan(x))
    return kNaN;
  if (x < 0 || x == kInfinity)
    return -kInfinity;
  // A Poisson mixture of central densities with k, k + 2, ... degrees of freedom.
  const double a = k / 2;
  const double logPower = a == 1 ? 0 : (a - 1) * std::log(x);
  return logPower - (x + delta) / 2 - a * ln2 +
         logBesselSeries(a, std::sqrt(delta) * std::sqrt(x) / 2);
}

double noncentralChiSquaredCdf(double k, double delta, double x) {
  if (!isChiSquared(k, delta) || std::isnan(x))
    return kNaN;
  if (!isPositiveFinite(x))
    return x > 0 ? 1 : 0;
  return nanIfThrown([=] { return cdf(ChiSquared(k, delta), x); });
}

double noncentralChiSquaredQuantile(double k, double delta, double p) {
  if (!isChiSquared(k, delta) || !isProbability(p))
    return kNaN;
  if (p == 0 || p == 1)
    return p == 0 ? 0 : kInfinity;
  return nanIfThrown([=] { return quantile(ChiSquared(k, delta), p); });
}

double logNoncentralTDensity(double k, double delta, double x) {
  if (!isStudentT(k, delta) || std::isnan(x))
    return kNaN;
  if (std::isinf(x))
    return -kInfinity;
  if (k > kNormalDegrees)
    return -0.5 * ((x - delta) * (x - delta) + std::log(2 * pi));
  // x = (z + delta) / s with k s² chi-squared; integrate over y = s * radius.
  const double radius = std::hypot(x, std::sqrt(k));
  const double cosine = std::sqrt(k) / radius;
  const double logConstant = -0.5 * std::log(pi) - logGamma(k / 2) - (k - 1) / 2 * ln2;
  return logConstant + k * (std::log(k) / 2 - std::log(radius)) - std::log(radius) -
         0.5 * (delta * cosine) * (delta * cosine) + logNormalMoment(k, delta * (x / radius));
}

double noncentralTCdf(double k, double delta, double x) {
  if (!isStudentT(k, delta) || std::isnan(x))
    return kNaN;
  if (k > kNormalDegrees || std::isinf(x * x))
    return normalCdf(x - delta);
  return nanIfThrown([=] { return std::clamp(cdf(StudentT(k, delta), x), 0.0, 1.0); });
}

double noncentralTQuantile(double k, double delta, double p) {
  if (!isStudentT(k, delta) || !isProbability(p))
    return kNaN;
  if (k > kNormalDegrees || p == 0 || p == 1)
    return delta + normalQuantile(p);
  return nanIfThrown([=] { return quantile(StudentT(k, delta), p); });
}

} // namespace lacewing::runtime
