#include "runtime/math/Special.h"

#include "runtime/math/BoostPolicy.h"

#include <boost/math/special_functions/bernoulli.hpp>
#include <boost/math/special_functions/bessel.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/polygamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace lacewing::runtime {

double logGamma(double x) {
  // std::lgamma writes the sign to a global variable.
  const auto compute = [](double value) {
    int sign = 0;
    return ::lgamma_r(value, &sign);
  };
  // The factorials of latent counts are asked for again and again.
  static const auto table = [&] {
    std::array<double, 512> values{};
    for (std::size_t k = 0; k < values.size(); ++k)
      values[k] = compute(static_cast<double>(k));
    return values;
  }();
  if (!(x >= 0))
    return kNaN;
  const auto whole = static_cast<std::size_t>(std::min(x, double(table.size() - 1)));
  return static_cast<double>(whole) == x ? table[whole] : compute(x);
}

double polygamma(double order, double x) {
  if (std::isunordered(order, x) || x < 0 || order < 0 || order > std::numeric_limits<int>::max())
    return kNaN;
  const int n = static_cast<int>(order);
  if (n != order)
    return kNaN;
  if (x == 0)
    return n % 2 == 0 ? -kInfinity : kInfinity;
  if (x == kInfinity)
    return n == 0 ? kInfinity : 0;
  if (n == 0)
    return boost::math::digamma(x, BoostPolicy());
  if (n == 1)
    return boost::math::trigamma(x, BoostPolicy());
  return nanIfThrown([&] { return boost::math::polygamma(n, x, BoostPolicy()); });
}

double softplus(double x) { return (x > 0 ? x : 0) + std::log1p(std::exp(-std::abs(x))); }

double logistic(double x) {
  const double odds = std::exp(-std::abs(x));
  return (x > 0 ? 1 : odds) / (1 + odds);
}

// The switch point is from Mächler (2012), "Accurately computing log(1 - exp(-|a|))".
double log1mExp(double x) {
  return x > -std::numbers::ln2 ? std::log(-std::expm1(x)) : std::log1p(-std::exp(x));
}

double normalCdf(double x) { return 0.5 * std::erfc(-x / std::numbers::sqrt2); }

double logNormalCdf(double x) {
  if (x > 0)
    return std::log1p(-normalCdf(-x));
  if (x > -35)
    return std::log(normalCdf(x));
  // Φ(x) = φ(x) / |x| * (1 - 1/x² + 1·3/x⁴ - ...); seven terms reach full precision here.
  double series = 1;
  for (int odd = 13; odd > 0; odd -= 2)
    series = 1 - odd * series / (x * x);
  return -0.5 * x * x - 0.5 * std::log(2 * std::numbers::pi) + std::log(series / -x);
}

double normalQuantile(double p) {
  if (!isProbability(p))
    return kNaN;
  return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * p, BoostPolicy());
}

double besselK(double order, double x) {
  // Boost's recurrence takes a step for each unit of the order.
  constexpr double kMostOrder = 1e5;
  if (!(x >= 0 && std::abs(order) <= kMostOrder))
    return kNaN;
  if (x == 0 || x == kInfinity)
    return x == 0 ? kInfinity : 0;
  return nanIfThrown([&] { return boost::math::cyl_bessel_k(order, x, BoostPolicy()); });
}

// The first terms directly, and the rest by the Euler-Maclaurin formula.
double hurwitzZeta(double s, double first) {
  constexpr int kDirect = 10;
  constexpr int kCorrections = 7;
  if (!(s > 1 && first > 0))
    return kNaN;
  double sum = 0;
  for (int k = 0; k < kDirect; ++k)
    sum += std::pow(first + k, -s);
  const double next = first + kDirect;
  const double term = std::pow(next, -s);
  sum += std::pow(next, 1 - s) / (s - 1) + term / 2;
  double derivative = term * s / (2 * next);
  for (int j = 1; j <= kCorrections && term > 0; ++j) {
    sum += boost::math::unchecked_bernoulli_b2n<double>(j) * derivative;
    derivative *= (s + 2 * j - 1) * (s + 2 * j) / ((2 * j + 1) * (2 * j + 2) * next * next);
  }
  return sum;
}

} // namespace lacewing::runtime
