#include "runtime/inla/ModeSearch.h"

#include <Eigen/Eigenvalues>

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

  /// Newton's method on finite differences, within a growing trust region.
  void climb(VectorXd x) {
    constexpr int kMostSteps = 60;
    const Eigen::Index size = x.size();
    VectorXd spacing = VectorXd::Constant(size, 0.05);
    double value = at(x);
    double radius = 3;
    for (int iteration = 0; iteration < kMostSteps && std::isfinite(value) && !isKnown(x);
         ++iteration) {
      const auto [gradient, precision] = differences(x, value, spacing);
      if (!precision.allFinite()) {
        spacing /= 4;
        continue;
      }
      const Eigen::SelfAdjointEigenSolver<MatrixXd> eigen(precision);
      const VectorXd curvature = eigen.eigenvalues().cwiseAbs().cwiseMax(1e-8);
      VectorXd step = eigen.eigenvectors() *
                      (eigen.eigenvectors().transpose() * gradient).cwiseQuotient(curvature);
      const VectorXd sd = precision.diagonal().cwiseAbs().cwiseSqrt().cwiseInverse();
      const bool resolved = (spacing.array() < sd.array()).all();
      spacing = (0.2 * sd).cwiseMin(0.2);
      if (resolved && step.dot(gradient) < 0.01 && eigen.eigenvalues()[0] > 0) {
        const MatrixXd covariance = eigen.eigenvectors() * curvature.cwiseInverse().asDiagonal() *
                                    eigen.eigenvectors().transpose();
        modes.push_back({{x.begin(), x.end()},
                         value,
                         {sd.begin(), sd.end()},
                         {covariance.data(), covariance.data() + covariance.size()}});
        return;
      }
      if (step.norm() > radius) {
        step *= radius / step.norm();
        radius *= 1.5;
      }
      for (int halving = 0; halving < 10; ++halving, step /= 3)
        if (const double next = at(x + step); next > value) {
          x += step;
          value = next;
          break;
        }
    }
    if (!isKnown(x))
      highestUnresolved = std::max(highestUnresolved, value);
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
          climb(*rise);
      }
  }

  void mirror(const Mode &mode, const std::vector<bool> &raw) {
    const VectorXd centre = toVector(mode.position);
    VectorXd all = centre;
    for (Eigen::Index axis = 0; axis < centre.size(); ++axis)
      if (raw[axis]) {
        all[axis] = -centre[axis];
        climb(centre - 2 * centre[axis] * VectorXd::Unit(centre.size(), axis));
      }
    if (std::ranges::count(raw, true) > 1)
      climb(all);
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

  [[nodiscard]] std::pair<VectorXd, MatrixXd> differences(const VectorXd &x, double value,
                                                          const VectorXd &spacing) const {
    const MatrixXd moves = spacing.asDiagonal();
    VectorXd above(x.size());
    VectorXd gradient(x.size());
    MatrixXd precision(x.size(), x.size());
    for (Eigen::Index i = 0; i < x.size(); ++i) {
      above[i] = at(x + moves.col(i));
      const double below = at(x - moves.col(i));
      gradient[i] = (above[i] - below) / (2 * spacing[i]);
      precision(i, i) = (2 * value - above[i] - below) / (spacing[i] * spacing[i]);
      for (Eigen::Index j = 0; j < i; ++j)
        precision(i, j) = precision(j, i) =
            (above[i] + above[j] - value - at(x + moves.col(i) + moves.col(j))) /
            (spacing[i] * spacing[j]);
    }
    return {gradient, precision};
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
  search.climb(centre);
  // Each variance in turn takes up the variation that they compete for.
  for (Eigen::Index axis = 0; centre.size() > 1 && axis < centre.size(); ++axis)
    search.climb(centre - 8 * VectorXd::Unit(centre.size(), axis));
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
