#pragma once
#include <functional>
#include <span>

namespace lacewing::runtime {

/// Differential equations that are smooth between `origins`, at each of which the state may jump.
/// The state is zero before the first, so the first jump is the initial condition.
struct OdeSystem {
  using State = std::span<const double>;
  /// The time given is always inside the block being solved, and never its end.
  std::function<void(State x, double t, std::span<double> slope)> derivatives;
  /// Adds to `x` its jump at the origin of `block`.
  std::function<void(std::size_t block, std::span<double> x)> jump;
  std::span<const double> origins;
};

/// The solution at each of the increasing `times`: a row for each, stored by columns. A time that
/// is also an origin is after the jump. Rows that cannot be reached are NaN.
///
/// It uses Dormand-Prince 5(4), and a Rosenbrock method once the system turns out to be stiff, to
/// an absolute and relative `tolerance` in each step.
void solveOde(const OdeSystem &system, std::span<const double> times, double tolerance,
              std::span<double> solution);

} // namespace lacewing::runtime
