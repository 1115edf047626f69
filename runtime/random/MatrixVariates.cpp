// The draws of Variates.h that take a positive definite matrix.
#include "runtime/math/Limits.h"
#include "runtime/random/Variates.h"

#include <Eigen/Cholesky>

#include <algorithm>
#include <cassert>
#include <cmath>

namespace lacewing::runtime {
namespace {

using Cholesky = Eigen::LLT<Eigen::MatrixXd>;

/// Null unless the matrix is positive definite. The result lasts until the thread's next call, so
/// that a Gibbs step does not allocate.
const Cholesky *factorise(std::span<const double> matrix, Eigen::Index order) {
  assert(std::ssize(matrix) == order * order);
  thread_local Cholesky cholesky;
  cholesky.compute(Eigen::Map<const Eigen::MatrixXd>(matrix.data(), order, order));
  const bool valid =
      cholesky.info() == Eigen::Success && cholesky.matrixLLT().diagonal().allFinite();
  return valid ? &cholesky : nullptr;
}

/// Replaces x by inverse(L') x, which turns unit covariance into inverse(L L').
void colour(const Cholesky &cholesky, double *x) {
  const Eigen::MatrixXd &lower = cholesky.matrixLLT();
  for (Eigen::Index i = lower.rows(); i-- > 0;) {
    for (Eigen::Index j = i + 1; j < lower.rows(); ++j)
      x[i] -= lower(j, i) * x[j];
    x[i] /= lower(i, i);
  }
}

} // namespace

// Bartlett's decomposition, as in Smith and Hocking (1972), "Wishart variate generator".
void drawWishart(Random &random, std::span<const double> rate, double df, std::span<double> out) {
  assert(rate.size() == out.size());
  const Eigen::Index order = std::lround(std::sqrt(rate.size()));
  const Cholesky *cholesky = factorise(rate, order);
  if (!cholesky || !isPositiveFinite(df - (order - 1))) {
    std::ranges::fill(out, kNaN);
    return;
  }
  thread_local Eigen::MatrixXd root;
  root.setZero(order, order);
  for (Eigen::Index j = 0; j < order; ++j) {
    root(j, j) = std::sqrt(2 * drawGamma(random, (df - j) / 2));
    for (Eigen::Index i = j + 1; i < order; ++i)
      root(i, j) = random.normal();
    colour(*cholesky, root.col(j).data());
  }
  for (Eigen::Index j = 0; j < order; ++j)
    for (Eigen::Index i = j; i < order; ++i)
      out[i * order + j] = out[j * order + i] = root.row(i).dot(root.row(j));
}

void drawCentredNormal(Random &random, std::span<const double> precision, std::span<double> out) {
  if (const Cholesky *cholesky = factorise(precision, std::ssize(out))) {
    random.fillNormal(out);
    colour(*cholesky, out.data());
  } else {
    std::ranges::fill(out, kNaN);
  }
}

} // namespace lacewing::runtime
