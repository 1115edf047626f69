#pragma once
#include <functional>
#include <span>

/// Equations in a function that the model defines. Each gives NaN where it fails.
namespace lacewing::runtime {

using Derivatives =
    std::function<void(std::span<const double> x, double t, std::span<double> slope)>;

/// The solution from `start` at time `origin`, at each of the increasing `times`: a row for each,
/// stored by columns. Dormand-Prince 5(4), to an absolute and relative `tolerance`.
void solveOde(const Derivatives &derivatives, std::span<const double> start, double origin,
              std::span<const double> times, double tolerance, std::span<double> solution);

[[nodiscard]] double integrate(const std::function<double(double)> &f, double lower, double upper,
                               double tolerance);

/// The signs of f at the two ends must differ.
[[nodiscard]] double findRoot(const std::function<double(double)> &f, double lower, double upper,
                              double tolerance);

} // namespace lacewing::runtime
