#include "runtime/plot/Axis.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lacewing::runtime {
namespace {

/// A stretch narrower than this share of its distance from 0 is lost in rounding.
constexpr double kNarrowest = 1e-13;
constexpr double kSlack = 1e-9;

int exponentOf(double value) { return static_cast<int>(std::floor(std::log10(value) + kSlack)); }

std::string tickLabel(double value, double step, double largest) {
  if (value == 0)
    return "0";
  if (largest < 1e6 && largest >= 1e-3)
    return fmt::format("{:.{}f}", value, std::max(0, -exponentOf(step)));
  const int exponent = exponentOf(std::abs(value));
  return fmt::format("{:.{}g}e{}", value / std::pow(10.0, exponent),
                     std::max(1, exponent - exponentOf(step) + 1), exponent);
}

} // namespace

Extent Extent::joined(Extent other) const {
  return {std::min(low, other.low), std::max(high, other.high)};
}

Extent Extent::padded(double share) const {
  const double size = std::abs(low);
  const bool isPoint = width() <= std::max(kNarrowest * size, 1e-300);
  const double margin = !isPoint ? share * width() : size > 1e-290 ? size / 2 : 1;
  return {low - margin, high + margin};
}

double roundStep(double least) {
  const double power = std::pow(10.0, exponentOf(least));
  for (const double multiple : {1, 2, 5})
    if (multiple * power >= least * (1 - kSlack))
      return multiple * power;
  return 10 * power;
}

std::vector<Tick> roundTicks(Extent extent, int most, bool whole) {
  const double largest = std::max(std::abs(extent.low), std::abs(extent.high));
  if (!std::isfinite(extent.width()) || !(extent.width() > kNarrowest * largest))
    return {};
  const auto first = [&](double step) { return std::ceil(extent.low / step - kSlack); };
  const auto count = [&](double step) {
    return std::floor(extent.high / step + kSlack) - first(step) + 1;
  };
  double step = roundStep(std::max(extent.width() / (std::max(most, 2) + 1), whole ? 1.0 : 0.0));
  while (count(step) < 2 && !(whole && step == 1))
    step = roundStep(step / 2.6);
  while (count(step) > most && count(roundStep(1.5 * step)) >= 2)
    step = roundStep(1.5 * step);
  std::vector<Tick> ticks;
  for (int i = 0; i < count(step); ++i) {
    const double value = (first(step) + i) * step;
    ticks.push_back({value, tickLabel(value, step, largest)});
  }
  return ticks;
}

} // namespace lacewing::runtime
