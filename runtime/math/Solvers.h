#pragma once
#include <functional>

/// Equations in a function that the model defines. Each gives NaN where it fails.
namespace lacewing::runtime {

[[nodiscard]] double integrate(const std::function<double(double)> &f, double lower, double upper,
                               double tolerance);

/// The signs of f at the two ends must differ.
[[nodiscard]] double findRoot(const std::function<double(double)> &f, double lower, double upper,
                              double tolerance);

} // namespace lacewing::runtime
