#include "runtime/math/Ode.h"

// uBLAS would check each factorisation by multiplying it out.
#define BOOST_UBLAS_NDEBUG
#include <Eigen/Eigenvalues>
#include <boost/numeric/odeint/stepper/controlled_runge_kutta.hpp>
#include <boost/numeric/odeint/stepper/rosenbrock4.hpp>
#include <boost/numeric/odeint/stepper/rosenbrock4_controller.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

namespace lacewing::runtime {
namespace {

namespace odeint = boost::numeric::odeint;

/// A solution as it moves forward in time.
class OdePath {
public:
  OdePath(const OdeSystem &equations, std::size_t size, double allowed, double lastTime)
      : system(equations), tolerance(allowed), horizon(lastTime),
        step((lastTime - equations.origins[0]) / 100),
        dormandPrince(Explicit::error_checker_type(allowed, allowed)), x(size), slope(size),
        before(size), slopeBefore(size), between(size) {}

  void enter(std::size_t block) {
    t = system.origins[block];
    blockEnd = block + 1 < system.origins.size() ? system.origins[block + 1] : INFINITY;
    latest = std::nextafter(blockEnd, t);
    system.jump(block, x);
    system.derivatives(x, t, slope);
  }

  /// The state at a time in the current block, no earlier than the last. Null if it cannot be
  /// reached.
  const std::vector<double> *at(double time) {
    // Parameters that need more steps than this get no density.
    constexpr int kMostSteps = 100'000;
    constexpr int kStepsBetweenChecks = 50;
    const double slack = 1e-14 * std::abs(time);
    while (t < time - slack) {
      if (++steps % kStepsBetweenChecks == 0 && !rosenbrock && isStiff())
        rosenbrock.emplace(tolerance, tolerance);
      // An explicit step may pass the time, since it can be interpolated.
      const double room = (rosenbrock ? time : std::min(blockEnd, horizon)) - t;
      // A step that is cut short says nothing against the longer one.
      const bool cutShort = room < step;
      double next = std::min(step, room);
      const bool accepted = (rosenbrock ? tryImplicit(next) : tryExplicit(next)) == odeint::success;
      step = accepted && cutShort ? std::max(step, next) : next;
      if (steps > kMostSteps ||
          !std::ranges::all_of(x, [](double value) { return std::isfinite(value); }))
        return nullptr;
    }
    if (t <= time + slack)
      return &x;
    dormandPrince.stepper().calc_state(time, between, before, slopeBefore, timeBefore, x, slope, t);
    return &between;
  }

private:
  using Explicit = odeint::controlled_runge_kutta<odeint::runge_kutta_dopri5<std::vector<double>>>;
  using Implicit = odeint::rosenbrock4_controller<odeint::rosenbrock4<double>>;
  using Vector = Implicit::state_type;
  using Matrix = Implicit::stepper_type::matrix_type;

  odeint::controlled_step_result tryExplicit(double &size) {
    const auto derivatives = [&](const std::vector<double> &state, std::vector<double> &out,
                                 double time) {
      system.derivatives(state, std::min(time, latest), out);
    };
    timeBefore = t;
    const auto result = dormandPrince.try_step(derivatives, x, slope, t, before, slopeBefore, size);
    if (result == odeint::success) {
      x.swap(before);
      slope.swap(slopeBefore);
    }
    return result;
  }

  /// Time is the last element of the state, since Odeint's method loses its order in a system that
  /// depends on time.
  odeint::controlled_step_result tryImplicit(double &size) {
    Vector state = withTime();
    const auto derivatives = [&](const Vector &point, Vector &out, double) { slopeAt(point, out); };
    const auto jacobian = [&](const Vector &point, Matrix &out, double, Vector &inTime) {
      differentiate(point, out);
      inTime.clear();
    };
    const auto result = rosenbrock->try_step(std::pair(derivatives, jacobian), state, t, size);
    std::copy_n(state.begin(), x.size(), x.begin());
    return result;
  }

  [[nodiscard]] Vector withTime() const {
    Vector state(x.size() + 1, t);
    std::ranges::copy(x, state.begin());
    return state;
  }

  void slopeAt(const Vector &state, Vector &out) const {
    system.derivatives({&state[0], x.size()}, std::min(state[x.size()], latest),
                       {&out[0], x.size()});
    out[x.size()] = 1;
  }

  void differentiate(const Vector &state, Matrix &jacobian) const {
    Vector plainSlope(state.size());
    Vector nudgedSlope(state.size());
    Vector nudged = state;
    slopeAt(state, plainSlope);
    for (std::size_t j = 0; j < state.size(); ++j) {
      nudged[j] += 1e-8 * std::max(std::abs(state[j]), 1e-3);
      slopeAt(nudged, nudgedSlope);
      for (std::size_t i = 0; i < state.size(); ++i)
        jacobian(i, j) = (nudgedSlope[i] - plainSlope[i]) / (nudged[j] - state[j]);
      nudged[j] = state[j];
    }
  }

  /// Whether stability and not accuracy limits the step: Dormand-Prince is stable while the step
  /// times the fastest rate of decay is below 3.3.
  [[nodiscard]] bool isStiff() const {
    const auto size = std::ssize(x);
    Matrix jacobian(size + 1, size + 1);
    differentiate(withTime(), jacobian);
    const Eigen::MatrixXd rates =
        Eigen::Map<const Eigen::MatrixXd>(&jacobian(0, 0), size + 1, size + 1)
            .topLeftCorner(size, size);
    constexpr double kNearLimit = 2;
    return step * rates.cwiseAbs().rowwise().sum().maxCoeff() > kNearLimit && rates.allFinite() &&
           -step * rates.eigenvalues().real().minCoeff() > kNearLimit;
  }

  const OdeSystem &system;
  double tolerance;
  double horizon;
  double blockEnd = 0;
  /// The last time that belongs to the current block.
  double latest = 0;
  double step;
  int steps = 0;
  Explicit dormandPrince;
  std::optional<Implicit> rosenbrock;

  /// The two ends of the last explicit step, and room for a state between them.
  double t = 0;
  double timeBefore = 0;
  std::vector<double> x, slope;
  std::vector<double> before, slopeBefore;
  std::vector<double> between;
};

} // namespace

void solveOde(const OdeSystem &system, std::span<const double> times, double tolerance,
              std::span<double> solution) {
  const std::span<const double> origins = system.origins;
  std::ranges::fill(solution, NAN);
  if (!(tolerance > 0) || std::ranges::any_of(origins, [](double t) { return std::isnan(t); }) ||
      !std::ranges::is_sorted(origins) || !std::ranges::is_sorted(times) || times[0] < origins[0])
    return;
  OdePath path(system, solution.size() / times.size(), tolerance, times.back());
  path.enter(0);
  for (std::size_t row = 0, block = 1; row < times.size(); ++row) {
    for (; block < origins.size() && origins[block] <= times[row]; ++block) {
      if (!path.at(origins[block]))
        return;
      path.enter(block);
    }
    const std::vector<double> *x = path.at(times[row]);
    if (!x)
      return;
    for (std::size_t k = 0; k < x->size(); ++k)
      solution[row + times.size() * k] = (*x)[k];
  }
}

} // namespace lacewing::runtime
