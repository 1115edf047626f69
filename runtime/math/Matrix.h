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
/// outer * inner * outer
void sandwich(std::span<const double> outer, std::span<const double> inner, std::span<double> out);
/// Ascending, from the lower triangle.
void symmetricEigenvalues(std::span<const double> matrix, std::span<double> values);
void matrixExponential(std::span<const double> matrix, std::span<double> out);

} // namespace lacewing::runtime
