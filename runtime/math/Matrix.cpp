#include "runtime/math/Matrix.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <unsupported/Eigen/MatrixFunctions>

#include <algorithm>
#include <cmath>

namespace lacewing::runtime {
namespace {

using Eigen::MatrixXd;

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
  // Matrices typed or printed to six digits are symmetric only that far.
  constexpr double kAsymmetry = 1e-5;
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

void sandwich(std::span<const double> outer, std::span<const double> inner, std::span<double> out) {
  view(out).noalias() = view(outer) * view(inner) * view(outer);
}

void symmetricEigenvalues(std::span<const double> matrix, std::span<double> values) {
  std::ranges::copy(
      Eigen::SelfAdjointEigenSolver<MatrixXd>(view(matrix), Eigen::EigenvaluesOnly).eigenvalues(),
      values.begin());
}

void matrixExponential(std::span<const double> matrix, std::span<double> out) {
  if (view(matrix).allFinite())
    view(out) = MatrixXd(view(matrix)).exp();
  else
    std::ranges::fill(out, NAN);
}

} // namespace lacewing::runtime
