#include "runtime/inla/Hermite.h"

#include <array>
#include <cmath>
#include <mutex>
#include <utility>

namespace lacewing::runtime {
namespace {

/// The Hermite polynomials of degrees n and n - 1.
std::pair<double, double> hermite(int n, double x) {
  double last = 0;
  double value = 1;
  for (int k = 0; k < n; ++k)
    last = std::exchange(value, x * value - k * last);
  return {value, last};
}

HermiteRule makeRule(int count) {
  // Less than the gap between any two roots.
  constexpr double kStep = 0.25;
  const auto weightAt = [&](double x) {
    return std::tgamma(count) / (count * std::pow(hermite(count, x).second, 2));
  };
  HermiteRule rule{{0}, {weightAt(0)}};
  for (double low = kStep; std::ssize(rule.nodes) < count; low += kStep) {
    if (hermite(count, low).first * hermite(count, low + kStep).first > 0)
      continue;
    const bool negative = hermite(count, low).first < 0;
    double x = low + kStep / 2;
    for (double step = kStep / 4; step > 1e-16; step /= 2)
      x += (hermite(count, x).first < 0) == negative ? step : -step;
    rule.nodes.insert(rule.nodes.end(), {x, -x});
    rule.weights.insert(rule.weights.end(), 2, weightAt(x));
  }
  return rule;
}

} // namespace

const HermiteRule &hermiteRule(int level) {
  static std::array<HermiteRule, kFinestRule + 1> rules;
  static std::array<std::once_flag, kFinestRule + 1> made;
  std::call_once(made[level], [&] { rules[level] = makeRule((4 << level) + 1); });
  return rules[level];
}

} // namespace lacewing::runtime
