#pragma once
#include <span>

/// Dense square matrices, stored by columns. Where a matrix must be symmetric and positive definite
/// and is not, the result is NaN.
namespace lacewing::runtime {

[[nodiscard]] int matrixOrder(std::size_t elements);

/// The lower factor L of L L', with zeros above the diagonal.
void choleskyFactor(std::span<const double> matrix, std::span<double> factor);
[[nodiscard]] double logDetDefinite(std::span<const double> matrix);
void invertDefinite(std::span<const double> matrix, std::span<double> inverse);
/// The adjoint of a matrix from that of its upper Cholesky factor.
void pullBackCholesky(std::span<const double> upper, std::span<const double> upperAdjoint,
                      std::span<double> adjoint);
/// Of any matrix; NaN if it is singular.
void invert(std::span<const double> matrix, std::span<double> inverse);
/// Of any matrix; NaN if the determinant is negative.
[[nodiscard]] double logDet(std::span<const double> matrix);
void transpose(std::span<double> matrix);
/// outer' * inner * outer'
void sandwich(std::span<const double> outer, std::span<const double> inner, std::span<double> out);
/// Ascending, from the lower triangle.
void symmetricEigenvalues(std::span<const double> matrix, std::span<double> values);
/// The eigenvalues of a symmetric matrix, descending, and then a unit eigenvector for each.
void symmetricEigensystem(std::span<const double> matrix, std::span<double> out);
void matrixExponential(std::span<const double> matrix, std::span<double> out);

} // namespace lacewing::runtime
