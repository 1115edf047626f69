#include "runtime/inla/Hermite.h"

#include <array>
#include <cmath>
#include <mutex>
#include <utility>

namespace lacewing::runtime {
namespace {

/// The orthonormal Hermite polynomials of degrees n and n - 1.
std::pair<double, double> hermite(int n, double x) {
  double last = 0;
  double value = 1;
  for (int k = 0; k < n; ++k)
    last = std::exchange(value, (x * value - std::sqrt(k) * last) / std::sqrt(k + 1));
  return {value, last};
}

HermiteRule makeRule(int count) {
  // Less than the gap between any two roots.
  constexpr double kStep = 0.25;
  const auto weightAt = [&](double x) {
    return 1 / (count * std::pow(hermite(count, x).second, 2));
  };
  HermiteRule rule{{0}, {weightAt(0)}};
  for (double low = kStep; std::ssize(rule.nodes) < count; low += kStep) {
    if (hermite(count, low).first * hermite(count, low + kStep).first > 0)
      continue;
    double x = low + kStep / 2;
    for (int iteration = 0; iteration < 10; ++iteration) {
      const auto [value, below] = hermite(count, x);
      x -= value / (std::sqrt(count) * below);
    }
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
