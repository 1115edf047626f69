#include "runtime/mcmc/MetricEstimator.h"

#include "runtime/math/Lanes.h"
#include "runtime/math/Limits.h"
#include "runtime/mcmc/Archive.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include <algorithm>
#include <cmath>

namespace lacewing::runtime {
namespace {

using Matrix = Eigen::MatrixXd;

constexpr std::size_t kFewestDraws = 3;
/// The old metric counts as this many draws for each coordinate of the dense block.
constexpr double kPriorDraws = 0.1;

/// Welford (1962), "Note on a method for calculating corrected sums of squares and products".
LACEWING_VECTORISED void accumulate(std::span<const double> values, double weight,
                                    double *__restrict means, double *__restrict squares) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double deviation = values[i] - means[i];
    means[i] += weight * deviation;
    squares[i] += (1 - weight) * deviation * deviation;
  }
}

/// The scale of one coordinate, from the sums of squared deviations of `count` draws.
double estimateScale(double positionSquares, double gradientSquares, double count, double old) {
  const double scale = std::sqrt(std::sqrt(positionSquares / gradientSquares));
  if (isPositiveFinite(scale))
    return scale;
  // Where the log density is linear, the gradients say nothing and the draws must do.
  return isPositiveFinite(positionSquares) ? std::sqrt(positionSquares / (count - 1)) : old;
}

/// A column for each draw, less their mean, and one for each probe. Equal draws give exact zeros.
Matrix deviationsOf(const std::vector<double> &draws, const std::vector<double> &probes,
                    Eigen::Index rows) {
  const Eigen::Map<const Matrix> values(draws.data(), rows, std::ssize(draws) / rows);
  const Matrix shifted = values.colwise() - values.col(0);
  const Eigen::VectorXd mean = shifted.rowwise().mean();
  const Eigen::Map<const Matrix> changes(probes.data(), rows, std::ssize(probes) / rows);
  Matrix deviations(rows, values.cols() + changes.cols());
  deviations.leftCols(values.cols()) = shifted.colwise() - mean;
  deviations.rightCols(changes.cols()) = changes;
  return deviations;
}

/// The sum of squares and products, with `prior` more draws of unit covariance.
Matrix scatterOf(const Matrix &deviations, double prior) {
  Matrix scatter = deviations * deviations.transpose();
  scatter.diagonal().array() += prior;
  return scatter;
}

/// The Cholesky factor of the S that solves S G S = X, which is the geometric mean of X and
/// inverse(G). With G = R R', S = inverse(R') sqrt(R' X R) inverse(R). NaN if rounding defeats it.
Matrix geometricMeanFactor(const Matrix &x, const Matrix &g) {
  const Eigen::LLT<Matrix> gFactor(g);
  const Matrix r = gFactor.matrixL();
  const Eigen::SelfAdjointEigenSolver<Matrix> eigen(r.transpose() * x * r);
  Matrix root = eigen.eigenvectors() * eigen.eigenvalues().cwiseSqrt().cwiseSqrt().asDiagonal();
  gFactor.matrixU().solveInPlace(root);
  const Eigen::LLT<Matrix> mean(scatterOf(root, 0));
  if (gFactor.info() != Eigen::Success || mean.info() != Eigen::Success)
    return Matrix::Constant(x.rows(), x.cols(), kNaN);
  return mean.matrixL();
}

/// Works in the coordinates that `factor` whitens. There, shrinking to the identity keeps the old
/// metric in the directions that few draws cannot reach, and successive windows build on each
/// other.
void refineFactor(Eigen::Map<Matrix> factor, Matrix positions, Matrix gradients) {
  factor.triangularView<Eigen::Lower>().solveInPlace(positions);
  gradients = factor.transpose() * gradients;
  // Scales are corrected first and without shrinkage, as they may be wrong by any amount.
  for (Eigen::Index i = 0; i < factor.rows(); ++i) {
    const double scale = estimateScale(positions.row(i).squaredNorm(),
                                       gradients.row(i).squaredNorm(), positions.cols(), 1);
    positions.row(i) /= scale;
    gradients.row(i) *= scale;
    factor.col(i) *= scale;
  }
  const double prior = kPriorDraws * factor.rows();
  const Matrix change =
      geometricMeanFactor(scatterOf(positions, prior), scatterOf(gradients, prior));
  if (change.allFinite())
    factor = factor * change;
}

} // namespace

void MetricEstimator::Sample::add(std::span<const double> values, std::size_t denseCount,
                                  std::size_t count) {
  dense.insert(dense.end(), values.begin(), values.begin() + denseCount);
  accumulate(values.subspan(denseCount), 1.0 / count, means.data(), squares.data());
}

MetricEstimator::MetricEstimator(std::size_t dimension, std::size_t denseCount)
    : metric_(dimension, denseCount) {
  forgetDraws();
}

void MetricEstimator::observe(std::span<const double> position, std::span<const double> gradient) {
  ++count_;
  positions_.add(position, metric_.denseCount, count_);
  gradients_.add(gradient, metric_.denseCount, count_);
}

void MetricEstimator::probe(Target &target, std::span<const double> position,
                            std::span<const double> gradient, double distance) {
  const std::size_t order = metric_.denseCount;
  if (count_ >= 2 * order)
    return;
  // The probes count as one draw for each coordinate.
  const double weight = std::sqrt(order) / distance;
  std::vector<double> moved(position.begin(), position.end()), slopes(position.size());
  for (std::size_t axis = 0; axis < order; ++axis) {
    for (std::size_t i = 0; i < order; ++i)
      moved[i] = position[i] + distance * metric_.factor[axis * order + i];
    if (!std::isfinite(target.evaluate(moved, slopes)) ||
        !std::ranges::all_of(slopes, [](double slope) { return std::isfinite(slope); }))
      continue;
    for (std::size_t i = 0; i < order; ++i) {
      positions_.probes.push_back(weight * (moved[i] - position[i]));
      gradients_.probes.push_back(weight * (slopes[i] - gradient[i]));
    }
  }
}

void MetricEstimator::update() {
  if (count_ >= kFewestDraws) {
    for (std::size_t i = 0; i < metric_.scales.size(); ++i)
      metric_.scales[i] =
          estimateScale(positions_.squares[i], gradients_.squares[i], count_, metric_.scales[i]);
    if (const auto order = static_cast<Eigen::Index>(metric_.denseCount); order > 0)
      refineFactor({metric_.factor.data(), order, order},
                   deviationsOf(positions_.dense, positions_.probes, order),
                   deviationsOf(gradients_.dense, gradients_.probes, order));
  }
  forgetDraws();
}

void MetricEstimator::reset() {
  metric_ = Metric(metric_.dimension(), metric_.denseCount);
  forgetDraws();
}

void MetricEstimator::forgetDraws() {
  count_ = 0;
  for (Sample *sample : {&positions_, &gradients_}) {
    sample->dense.clear();
    sample->probes.clear();
    sample->means.assign(metric_.scales.size(), 0);
    sample->squares.assign(metric_.scales.size(), 0);
  }
}

void MetricEstimator::transfer(Archive &archive) {
  archive(metric_.factor, metric_.scales, count_, positions_, gradients_);
}

} // namespace lacewing::runtime
