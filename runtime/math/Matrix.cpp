#include "runtime/math/Matrix.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <unsupported/Eigen/MatrixFunctions>

#include <algorithm>
#include <cmath>

namespace lacewing::runtime {
namespace {

using Eigen::MatrixXd;

/// Matrices typed or printed to six digits are symmetric only that far.
constexpr double kAsymmetry = 1e-5;

Eigen::Map<const MatrixXd> view(std::span<const double> values) {
  const int order = matrixOrder(values.size());
  return {values.data(), order, order};
}

Eigen::Map<MatrixXd> view(std::span<double> values) {
  const int order = matrixOrder(values.size());
  return {values.data(), order, order};
}

/// Null unless the matrix is symmetric and positive definite.
const Eigen::LLT<MatrixXd> *factorise(std::span<const double> values) {
  const auto matrix = view(values);
  for (Eigen::Index j = 0; j < matrix.cols(); ++j)
    for (Eigen::Index i = 0; i <= j; ++i)
      if (!(std::abs(matrix(i, j) - matrix(j, i)) <=
            kAsymmetry * std::sqrt(matrix(i, i) * matrix(j, j))))
        return nullptr;
  thread_local Eigen::LLT<MatrixXd> factor;
  return factor.compute(matrix).info() == Eigen::Success ? &factor : nullptr;
}

} // namespace

int matrixOrder(std::size_t elements) {
  return static_cast<int>(std::lround(std::sqrt(static_cast<double>(elements))));
}

void choleskyFactor(std::span<const double> matrix, std::span<double> factor) {
  if (const auto *found = factorise(matrix))
    view(factor) = found->matrixL();
  else
    std::ranges::fill(factor, NAN);
}

double logDetDefinite(std::span<const double> matrix) {
  const auto *factor = factorise(matrix);
  return factor ? 2 * factor->matrixLLT().diagonal().array().log().sum() : NAN;
}

void invertDefinite(std::span<const double> matrix, std::span<double> inverse) {
  const auto *factor = factorise(matrix);
  if (!factor) {
    std::ranges::fill(inverse, NAN);
    return;
  }
  auto result = view(inverse);
  result.setIdentity();
  factor->solveInPlace(result);
  result.triangularView<Eigen::StrictlyUpper>() = result.transpose();
}

// Murray (2016), "Differentiation of the Cholesky decomposition".
void pullBackCholesky(std::span<const double> upper, std::span<const double> upperAdjoint,
                      std::span<double> adjoint) {
  const auto factor = view(upper).triangularView<Eigen::Upper>();
  const MatrixXd lowerAdjoint = view(upperAdjoint).transpose().triangularView<Eigen::Lower>();
  MatrixXd middle = MatrixXd(view(upper) * lowerAdjoint).selfadjointView<Eigen::Lower>();
  factor.solveInPlace(middle);
  middle.transposeInPlace();
  factor.solveInPlace(middle);
  view(adjoint) = middle / 2;
}

void invert(std::span<const double> matrix, std::span<double> inverse) {
  if (const Eigen::FullPivLU<MatrixXd> factors(view(matrix)); factors.isInvertible())
    view(inverse) = factors.inverse();
  else
    std::ranges::fill(inverse, NAN);
}

double logDet(std::span<const double> matrix) {
  const Eigen::PartialPivLU<MatrixXd> factors(view(matrix));
  const Eigen::ArrayXd pivots = factors.matrixLU().diagonal();
  const double sign = double(factors.permutationP().determinant()) * pivots.sign().prod();
  return sign < 0 ? NAN : pivots.abs().log().sum();
}

void transpose(std::span<double> matrix) { view(matrix).transposeInPlace(); }

void sandwich(std::span<const double> outer, std::span<const double> inner, std::span<double> out) {
  view(out).noalias() = view(outer).transpose() * view(inner) * view(outer).transpose();
}

void symmetricEigenvalues(std::span<const double> matrix, std::span<double> values) {
  std::ranges::copy(
      Eigen::SelfAdjointEigenSolver<MatrixXd>(view(matrix), Eigen::EigenvaluesOnly).eigenvalues(),
      values.begin());
}

void symmetricEigensystem(std::span<const double> matrix, std::span<double> out) {
  if (!view(matrix).isApprox(view(matrix).transpose(), kAsymmetry)) {
    std::ranges::fill(out, NAN);
    return;
  }
  const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(view(matrix));
  std::ranges::reverse_copy(solver.eigenvalues(), out.begin());
  view(out.last(matrix.size())) = solver.eigenvectors().rowwise().reverse();
}

void matrixExponential(std::span<const double> matrix, std::span<double> out) {
  if (view(matrix).allFinite())
    view(out) = MatrixXd(view(matrix)).exp();
  else
    std::ranges::fill(out, NAN);
}

} // namespace lacewing::runtime
