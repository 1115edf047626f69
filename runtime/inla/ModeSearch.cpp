#include "runtime/inla/ModeSearch.h"

#include "runtime/math/Transect.h"

#include <Eigen/Core>

#include <algorithm>
#include <cmath>

namespace lacewing::runtime {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

class Search {
public:
  explicit Search(const LogDensityFunction &function) : logDensity(function) {}

  /// A climb that comes close to a known mode is cut short, by giving it no more values.
  void climbFrom(const VectorXd &start) {
    double highest = -INFINITY;
    bool known = false;
    const Summit summit = climb(
        [&](std::span<const double> x) {
          const double value = known ? -INFINITY : logDensity(x);
          if (value > highest) {
            highest = value;
            known = isKnown(toVector(x));
          }
          return value;
        },
        {start.data(), std::size_t(start.size())}, {}, 0.01);
    if (known)
      return;
    if (!summit.reached) {
      highestUnresolved = std::max(highestUnresolved, summit.logDensity);
      return;
    }
    const Eigen::Map<const MatrixXd> axes(summit.axes.data(), start.size(), start.size());
    const MatrixXd covariance = axes.lazyProduct(axes.transpose());
    modes.push_back({summit.position,
                     summit.logDensity,
                     summit.sd,
                     {covariance.data(), covariance.data() + covariance.size()}});
  }

  void scanThrough(std::size_t index, std::span<const AxisKind> kinds, double ratio) {
    for (std::size_t axis = 0; axis < kinds.size(); ++axis)
      for (const double side : {-1, 1})
        for (const VectorXd &rise : scan(modes[index], axis, side, kinds[axis].raw, ratio))
          climbFrom(rise);
  }

  void mirror(const Mode &mode, std::span<const AxisKind> kinds) {
    const VectorXd centre = toVector(mode.position);
    VectorXd all = centre;
    int count = 0;
    for (Eigen::Index axis = 0; axis < centre.size(); ++axis)
      if (kinds[axis].zero) {
        VectorXd one = centre;
        all[axis] = one[axis] = 2 * *kinds[axis].zero - centre[axis];
        climbFrom(one);
        ++count;
      }
    if (count > 1)
      climbFrom(all);
  }

  static VectorXd toVector(std::span<const double> x) {
    return Eigen::Map<const VectorXd>(x.data(), std::ssize(x));
  }

  std::vector<Mode> modes;
  /// The greatest value at which a climb ended without finding a mode.
  double highestUnresolved = -INFINITY;

private:
  [[nodiscard]] double at(const VectorXd &x) const {
    return logDensity({x.data(), std::size_t(x.size())});
  }

  /// Returns the top of each rise, and notes plateaus in `mode`.
  std::vector<VectorXd> scan(Mode &mode, std::size_t axis, double side, bool raw,
                             double ratio) const {
    // Twenty orders of magnitude, in a logarithm.
    constexpr double kFarthest = 23;
    constexpr double kFarthestInSd = 3000;
    const double sd = mode.sd[axis];
    const double end = raw ? std::max(kFarthest, kFarthestInSd * sd) : kFarthest;
    const auto pointAt = [&](double offset) {
      VectorXd x = toVector(mode.position);
      x[Eigen::Index(axis)] += side * offset;
      return x;
    };
    const Transect transect =
        walkOut([&](double offset) { return at(pointAt(offset)) - mode.logDensity; },
                std::min(5 * sd, 2.0), ratio, end);
    for (std::size_t k = 2; k < transect.size(); ++k) {
      const auto [offset, height] = transect[k];
      const double z = offset / sd;
      if (z > 8 && height < 0 && std::abs(powerBetween(transect[k - 1], transect[k])) < 2) {
        const double width = (offset - transect[k - 1].offset) / sd;
        const double variance = std::exp(height) * width / 2.5 * z * z;
        mode.plateaus += variance;
        mode.deepPlateaus += -height > gridDepth(raw ? 0 : offset) ? variance : 0;
      }
    }
    std::vector<VectorXd> rises;
    for (const double offset : findRises(transect, 0))
      rises.push_back(pointAt(offset));
    return rises;
  }

  [[nodiscard]] bool isKnown(const VectorXd &x) const {
    return std::ranges::any_of(modes, [&](const Mode &mode) {
      return (x - toVector(mode.position)).cwiseQuotient(toVector(mode.sd).cwiseMin(1)).norm() <
             1.5;
    });
  }

  const LogDensityFunction &logDensity;
};

} // namespace

std::vector<Mode> findModes(const LogDensityFunction &logDensity, std::span<const double> start,
                            std::span<const AxisKind> kinds, double ratio) {
  constexpr std::size_t kMostScans = 4;
  constexpr double kNegligible = 12;
  constexpr double kForgotten = 17;
  if (start.empty()) {
    const double value = logDensity(start);
    return std::isfinite(value) ? std::vector<Mode>{{{}, value, {}}} : std::vector<Mode>{};
  }
  Search search(logDensity);
  const VectorXd centre = Search::toVector(start);
  search.climbFrom(centre);
  // Each variance in turn takes up the variation that they compete for.
  for (Eigen::Index axis = 0; centre.size() > 1 && axis < centre.size(); ++axis)
    search.climbFrom(centre - 8 * VectorXd::Unit(centre.size(), axis));
  if (!search.modes.empty())
    search.mirror(std::ranges::max(search.modes, {}, &Mode::logDensity), kinds);
  for (std::size_t k = 0; k < std::min(search.modes.size(), kMostScans); ++k)
    search.scanThrough(k, kinds, ratio);
  std::ranges::sort(search.modes, std::greater(), &Mode::logDensity);
  if (!search.modes.empty() && search.highestUnresolved > search.modes[0].logDensity - kNegligible)
    return {};
  std::vector<Mode> modes;
  std::ranges::copy_if(search.modes, std::back_inserter(modes), [&](const Mode &mode) {
    return mode.logDensity > search.modes[0].logDensity - kForgotten;
  });
  return modes;
}

} // namespace lacewing::runtime
