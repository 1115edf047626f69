#include "runtime/math/Solvers.h"

#include <boost/math/quadrature/gauss_kronrod.hpp>
#include <boost/math/tools/toms748_solve.hpp>
#include <boost/numeric/odeint/stepper/controlled_runge_kutta.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace lacewing::runtime {

void solveOde(const Derivatives &derivatives, std::span<const double> start, double origin,
              std::span<const double> times, double tolerance, std::span<double> solution) {
  namespace odeint = boost::numeric::odeint;
  using Vector = std::vector<double>;
  using Stepper = odeint::controlled_runge_kutta<odeint::runge_kutta_dopri5<Vector>>;
  // Parameters that need more steps than this get no density.
  constexpr int kMostSteps = 100'000;
  // The errors of the steps add up along the path.
  tolerance /= 100;
  Stepper stepper(Stepper::error_checker_type(tolerance, tolerance));
  const auto system = [&](const Vector &x, Vector &slope, double t) { derivatives(x, t, slope); };
  std::ranges::fill(solution, NAN);
  Vector x(start.begin(), start.end());
  double t = origin;
  double step = (times.back() - origin) / 100;
  int steps = 0;
  for (std::size_t row = 0; row < times.size() && times[row] >= (row > 0 ? times[row - 1] : origin);
       ++row) {
    while (times[row] - t > 1e-14 * std::abs(t)) {
      step = std::min(step, times[row] - t);
      stepper.try_step(system, x, t, step);
      if (++steps > kMostSteps ||
          !std::ranges::all_of(x, [](double value) { return std::isfinite(value); }))
        return;
    }
    for (std::size_t k = 0; k < x.size(); ++k)
      solution[row + times.size() * k] = x[k];
  }
}

double integrate(const std::function<double(double)> &f, double lower, double upper,
                 double tolerance) {
  if (std::isnan(upper - lower))
    return NAN;
  return boost::math::quadrature::gauss_kronrod<double, 21>::integrate(f, lower, upper, 12,
                                                                       std::min(tolerance, 1e-6));
}

double findRoot(const std::function<double(double)> &f, double lower, double upper,
                double tolerance) {
  const double atLower = f(lower);
  const double atUpper = f(upper);
  if (!(lower < upper && atLower * atUpper <= 0))
    return NAN;
  std::uintmax_t mostSteps = 200;
  const auto [a, b] = boost::math::tools::toms748_solve(
      f, lower, upper, atLower, atUpper,
      [&](double x, double y) { return std::abs(x - y) <= tolerance; }, mostSteps);
  return (a + b) / 2;
}

} // namespace lacewing::runtime
