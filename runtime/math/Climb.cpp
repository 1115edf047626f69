#include "runtime/math/Climb.h"

#include <Eigen/Eigenvalues>

namespace lacewing::runtime {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr double kSpacingInSd = 0.2;

/// The gradient and the negated Hessian.
template <class Function>
std::pair<VectorXd, MatrixXd> differences(const Function &at, const VectorXd &x, double value,
                                          const VectorXd &spacing) {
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

} // namespace

Summit climb(const LogDensityFunction &logDensity, std::span<const double> start,
             std::span<const double> sd, double tolerance) {
  constexpr int kMostSteps = 60;
  const Eigen::Index size = std::ssize(start);
  const auto at = [&](const VectorXd &x) { return logDensity({x.data(), start.size()}); };
  VectorXd x = Eigen::Map<const VectorXd>(start.data(), size);
  VectorXd spread = VectorXd::Constant(size, 0.25);
  if (!sd.empty())
    spread = Eigen::Map<const VectorXd>(sd.data(), size);
  MatrixXd axes = spread.asDiagonal();
  double value = at(x);
  double radius = 3;
  bool reached = false;
  for (int iteration = 0; iteration < kMostSteps && std::isfinite(value) && !reached; ++iteration) {
    const VectorXd spacing = kSpacingInSd * spread.cwiseMin(1);
    const auto [gradient, precision] = differences(at, x, value, spacing);
    if (!precision.allFinite()) {
      spread = spread.cwiseMin(1) / 4;
      continue;
    }
    const Eigen::SelfAdjointEigenSolver<MatrixXd> eigen(precision);
    axes = eigen.eigenvectors() *
           eigen.eigenvalues().cwiseAbs().cwiseMax(1e-8).cwiseSqrt().cwiseInverse().asDiagonal();
    VectorXd step = axes * (axes.transpose() * gradient);
    spread = precision.diagonal().cwiseAbs().cwiseSqrt().cwiseInverse();
    const bool resolved = (spacing.array() < spread.array()).all();
    reached = resolved && step.dot(gradient) < tolerance && eigen.eigenvalues()[0] > 0;
    if (step.norm() > radius) {
      step *= radius / step.norm();
      radius *= 1.5;
    }
    const double before = value;
    for (int attempt = 0; attempt < (reached ? 1 : 10) && value == before; ++attempt, step /= 3)
      if (const double next = at(x + step); next > value) {
        x += step;
        value = next;
      }
    if (resolved && value - before < tolerance / 20)
      break;
  }
  return {{x.begin(), x.end()},
          value,
          {axes.data(), axes.data() + axes.size()},
          {spread.begin(), spread.end()},
          reached};
}

} // namespace lacewing::runtime
