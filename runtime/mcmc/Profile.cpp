#include "runtime/mcmc/Profile.h"

#include "runtime/mcmc/Archive.h"

#include <algorithm>
#include <cmath>

namespace lacewing::runtime {
namespace {

/// A proposal that is too narrow sticks in the tails, and one too wide only wastes a few draws.
constexpr double kTempering = 0.9;

/// Knots from zero outwards, until the log density has fallen far.
Transect followOut(const Heights &logDensity, double direction) {
  constexpr double kDepth = 7.5;
  constexpr double kSteepestFall = 4;
  constexpr int kMostPoints = 32;
  Transect found(1);
  double spacing = 1.1;
  double top = 0;
  for (int point = 0; point < kMostPoints; ++point) {
    const auto [from, last] = found.back();
    // Far out, a low density may still hold much mass.
    // The more so on a plateau, which one look ahead tells from a tail.
    if (last + std::log1p(std::abs(from)) < top - kDepth &&
        !(last > top - 2 * kDepth && logDensity(3 * from) > std::max(last - 3, top - 2 * kDepth)))
      break;
    const double height =
        std::fmax(logDensity(from + direction * spacing), last - 5 * kSteepestFall);
    if (last - height > kSteepestFall - std::min(last - top, 0.0) && point + 1 < kMostPoints &&
        spacing > 0.1) {
      spacing /= 2;
      continue;
    }
    found.push_back({from + direction * spacing, height});
    top = std::max(top, height);
    if (point > 0 && std::abs(last - height) < kSteepestFall / 2)
      spacing *= point > 3 && std::abs(last - height) < 0.3 ? 2 : 1.3;
  }
  return found;
}

Transect followBothWays(const Heights &logDensity) {
  Transect points = followOut(logDensity, -1);
  std::ranges::reverse(points);
  points.pop_back();
  std::ranges::copy(followOut(logDensity, 1), std::back_inserter(points));
  return points;
}

} // namespace

Profile::Profile(const Heights &logDensity) : Profile(followBothWays(logDensity)) {}

Profile::Profile(const Transect &points) {
  constexpr double kDeepest = -100;
  double top = 0;
  for (const auto &[z, height] : points)
    top = std::max(top, height);
  for (const auto &[z, height] : points) {
    if (!knots.empty() && !(z > knots.back()))
      continue;
    knots.push_back(z);
    heights.push_back(kTempering * std::max(height - top, kDeepest));
  }
  const std::size_t last = knots.size() - 1;
  slopes.resize(last + 2);
  for (std::size_t k = 1; k <= last; ++k)
    slopes[k] = (heights[k] - heights[k - 1]) / (knots[k] - knots[k - 1]);
  slopes.front() = std::max(slopes[1] / 2, 1 / (knots[last] - knots[0]));
  slopes.back() = std::min(slopes[last] / 2, -1 / (knots[last] - knots[0]));

  cumulative.push_back(std::exp(heights[0]) / slopes[0]);
  for (std::size_t k = 1; k <= last; ++k) {
    const double rise = heights[k] - heights[k - 1];
    cumulative.push_back(cumulative.back() +
                         std::exp(heights[k - 1]) *
                             (rise == 0 ? knots[k] - knots[k - 1] : std::expm1(rise) / slopes[k]));
  }
  cumulative.push_back(cumulative.back() - std::exp(heights[last]) / slopes.back());
}

double Profile::logDensity(double z) const {
  const std::size_t stretch = std::ranges::upper_bound(knots, z) - knots.begin();
  const std::size_t knot = std::max<std::size_t>(stretch, 1) - 1;
  return heights[knot] + slopes[stretch] * (z - knots[knot]) - std::log(cumulative.back());
}

double Profile::draw(Random &random) const {
  const std::size_t stretch =
      std::ranges::lower_bound(cumulative, random.uniform() * cumulative.back()) -
      cumulative.begin();
  const double slope = slopes[stretch];
  if (stretch == 0 || stretch == knots.size())
    return (stretch == 0 ? knots.front() : knots.back()) - random.exponential() / slope;
  const double width = knots[stretch] - knots[stretch - 1];
  const double u = random.uniform();
  return knots[stretch - 1] +
         (slope == 0 ? u * width : std::log1p(u * std::expm1(slope * width)) / slope);
}

void Profile::transfer(Archive &archive) { archive(knots, heights, slopes, cumulative); }

} // namespace lacewing::runtime
