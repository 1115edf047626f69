#include "runtime/math/Solvers.h"

#include <boost/math/quadrature/gauss_kronrod.hpp>
#include <boost/math/tools/toms748_solve.hpp>

#include <algorithm>
#include <cmath>

namespace lacewing::runtime {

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
