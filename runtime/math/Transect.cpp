#include "runtime/math/Transect.h"

#include "runtime/math/Limits.h"

#include <algorithm>
#include <cmath>

namespace lacewing::runtime {
namespace {

Knot knotAt(const Heights &heights, double offset) {
  const double height = heights(offset);
  return {offset, height < kInfinity ? height : -kInfinity};
}

} // namespace

Transect walkOut(const Heights &heights, double first,
                 const std::function<double(const Transect &)> &next) {
  Transect transect(1);
  for (double offset = first; offset > transect.back().offset; offset = next(transect))
    transect.push_back(knotAt(heights, offset));
  return transect;
}

Transect walkOut(const Heights &heights, double first, double ratio, double end) {
  return walkOut(heights, first, [&](const Transect &walked) {
    return std::min(ratio * walked.back().offset, end);
  });
}

std::vector<double> findRises(const Transect &transect, double least) {
  const auto risesTo = [&](std::size_t k) {
    return k < transect.size() && transect[k].height > transect[k - 1].height + least;
  };
  std::vector<double> tops;
  for (std::size_t k = 1; k < transect.size(); ++k)
    if (risesTo(k) && !risesTo(k + 1))
      tops.push_back(transect[k].offset);
  return tops;
}

double powerBetween(const Knot &near, const Knot &far) {
  return (far.height - near.height) / std::log(far.offset / near.offset);
}

void refine(Transect &transect, const Heights &heights) {
  constexpr int kMostRounds = 20;
  constexpr std::size_t kMostKnots = 400;
  constexpr double kSteep = 1.5;
  constexpr double kNearTop = 8;
  for (int round = 0; round < kMostRounds && transect.size() < kMostKnots; ++round) {
    const double least = std::ranges::max(transect, {}, &Knot::height).height - kNearTop;
    const auto mayTower = [&](std::size_t k) {
      if (k == 0 || k + 1 == transect.size())
        return false;
      const auto [lower, higher] = std::minmax(transect[k - 1].height, transect[k + 1].height);
      const double height = transect[k].height;
      return height > higher && height - lower > kSteep && height + 20 * (height - lower) > least;
    };
    Transect finer{transect[0]};
    for (std::size_t k = 1; k < transect.size(); ++k) {
      const auto [lower, higher] = std::minmax(transect[k - 1].height, transect[k].height);
      if ((higher - lower > kSteep && higher > least) || mayTower(k - 1) || mayTower(k))
        finer.push_back(knotAt(heights, (transect[k - 1].offset + transect[k].offset) / 2));
      finer.push_back(transect[k]);
    }
    if (finer.size() == transect.size())
      return;
    transect = std::move(finer);
  }
}

} // namespace lacewing::runtime
