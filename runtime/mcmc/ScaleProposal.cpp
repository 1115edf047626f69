#include "runtime/mcmc/ScaleProposal.h"

#include "runtime/math/Special.h"
#include "runtime/math/Vectors.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace lacewing::runtime {
namespace {

/// A proposal that is too narrow sticks in the tails, and one too wide only wastes a few draws.
constexpr double kTempering = 0.9;
/// Some draws are spread further, for the curved tails that no axis follows.
constexpr double kWideShare = 0.3;
constexpr double kWidening = 2;
/// No axis is longer, however flat the summit.
constexpr double kLongestAxis = 3;

/// Knots from zero outwards, until the log density has fallen far.
std::vector<std::pair<double, double>> followOut(const std::function<double(double)> &logDensity,
                                                 double direction) {
  constexpr double kDepth = 8;
  constexpr double kSteepestFall = 4;
  constexpr int kMostPoints = 16;
  std::vector<std::pair<double, double>> found{{0, 0}};
  double spacing = 1.1;
  double top = 0;
  for (int point = 0; point < kMostPoints && found.back().second > top - kDepth; ++point) {
    const auto [from, last] = found.back();
    const double height =
        std::fmax(logDensity(from + direction * spacing), last - 5 * kSteepestFall);
    if (last - height > kSteepestFall - std::min(last - top, 0.0) && point + 1 < kMostPoints &&
        spacing > 0.1) {
      spacing /= 2;
      continue;
    }
    found.emplace_back(from + direction * spacing, height);
    top = std::max(top, height);
    if (point > 0 && std::abs(last - height) < kSteepestFall / 2)
      spacing *= 1.3;
  }
  return found;
}

} // namespace

Profile::Profile(const std::function<double(double)> &logDensity) {
  std::vector<std::pair<double, double>> points = followOut(logDensity, -1);
  std::ranges::reverse(points);
  points.pop_back();
  std::ranges::copy(followOut(logDensity, 1), std::back_inserter(points));
  double top = 0;
  for (const auto &[z, height] : points)
    top = std::max(top, height);
  for (const auto &[z, height] : points) {
    knots.push_back(z);
    heights.push_back(kTempering * (height - top));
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
  return heights[knot] + slopes[stretch] * (z - knots[knot]);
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

double ScaleProposal::findCentre(const LogDensityFunction &target, std::span<const double> start,
                                 bool searchWidely) {
  constexpr double kTolerance = 0.5;
  constexpr std::array kOffsets{-16.0, -11.0, -7.0, -4.0, -2.0, 2.0, 4.0, 7.0, 11.0};
  const std::vector<double> from(start.begin(), start.end());
  summit = climb(target, from, summit.sd, kTolerance);
  for (std::size_t round = 0; searchWidely && round <= from.size(); ++round) {
    std::vector<double> best = summit.position;
    double highest = summit.logDensity;
    for (std::size_t k = 0; k < from.size(); ++k)
      for (std::vector<double> point = best; const double offset : kOffsets) {
        point[k] = summit.position[k] + offset;
        if (const double value = target(point); value > highest + 1)
          std::tie(best, highest) = std::pair(point, value);
      }
    if (best == summit.position)
      break;
    summit = climb(target, best, {}, kTolerance);
  }
  double moved = 0;
  for (std::size_t k = 0; k < from.size(); ++k) {
    scale(std::span(summit.axes).subspan(k * from.size(), from.size()),
          std::min(1.0, kLongestAxis / std::sqrt(dot(axis(k), axis(k)))));
    moved = std::max(moved, std::abs(summit.position[k] - from[k]) / summit.sd[k]);
  }
  return moved;
}

void ScaleProposal::fit(const LogDensityFunction &target, std::span<const double> start,
                        bool searchWidely) {
  findCentre(target, start, searchWidely);
  profiles.clear();
  for (std::size_t k = 0; k < summit.position.size(); ++k)
    profiles.emplace_back([&](double z) {
      std::vector<double> point = summit.position;
      addMultiple(point, z, axis(k));
      return target(point) - summit.logDensity;
    });
}

void ScaleProposal::draw(Random &random, std::span<double> out) const {
  std::ranges::copy(summit.position, out.begin());
  const double width = random.uniform() < kWideShare ? kWidening : 1;
  for (std::size_t k = 0; k < profiles.size(); ++k)
    addMultiple(out, width * profiles[k].draw(random), axis(k));
}

double ScaleProposal::logDensity(std::span<const double> point) const {
  double narrow = std::log(1 - kWideShare);
  double wide = std::log(kWideShare);
  for (std::size_t k = 0; k < profiles.size(); ++k) {
    const double z = (dot(axis(k), point) - dot(axis(k), summit.position)) / dot(axis(k), axis(k));
    narrow += profiles[k].logDensity(z);
    wide += profiles[k].logDensity(z / kWidening) - std::log(kWidening);
  }
  return wide + softplus(narrow - wide);
}

void ScaleProposal::walk(Random &random, std::span<double> point) const {
  const std::size_t k = random.bits() % point.size();
  point[k] +=
      std::min(summit.sd[k], kLongestAxis) * std::exp(2 * random.uniform()) * random.normal();
}

} // namespace lacewing::runtime
