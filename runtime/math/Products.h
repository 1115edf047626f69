#pragma once
#include <span>

/// Products of the elements of long vectors. The first operand gives the length.
namespace lacewing::runtime {

/// x[k] *= a[k]
void multiplyEach(std::span<double> x, std::span<const double> a);
/// y[k] += factor a[k] b[k]
void addProducts(std::span<double> y, double factor, std::span<const double> a,
                 std::span<const double> b);
/// With one logarithm. NaN unless all are positive, finite and normal.
[[nodiscard]] double logOfProduct(std::span<const double> x);

} // namespace lacewing::runtime
