#include "runtime/inla/ModeSearch.h"

#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <optional>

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

  void scanThrough(const Mode &mode) {
    constexpr std::array kOffsets{2.0, 4.0, 7.0, 11.0, 16.0, 23.0};
    const VectorXd centre = toVector(mode.position);
    for (Eigen::Index axis = 0; axis < centre.size(); ++axis)
      for (const double side : {-1, 1}) {
        double last = mode.logDensity;
        std::optional<VectorXd> rise;
        for (const double offset : kOffsets) {
          const VectorXd x = centre + side * offset * VectorXd::Unit(centre.size(), axis);
          const double value = at(x);
          if (value > last)
            rise = x;
          last = value;
        }
        if (rise)
          climbFrom(*rise);
      }
  }

  void mirror(const Mode &mode, const std::vector<bool> &raw) {
    const VectorXd centre = toVector(mode.position);
    VectorXd all = centre;
    for (Eigen::Index axis = 0; axis < centre.size(); ++axis)
      if (raw[axis]) {
        all[axis] = -centre[axis];
        climbFrom(centre - 2 * centre[axis] * VectorXd::Unit(centre.size(), axis));
      }
    if (std::ranges::count(raw, true) > 1)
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
                            const std::vector<bool> &raw) {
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
    search.mirror(std::ranges::max(search.modes, {}, &Mode::logDensity), raw);
  for (std::size_t k = 0; k < std::min(search.modes.size(), kMostScans); ++k)
    search.scanThrough(Mode(search.modes[k]));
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
