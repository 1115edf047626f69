#include "runtime/mcmc/GradientModel.h"

namespace lacewing::runtime {
namespace {

/// In cells. Addresses are below 2^53, so it is exact.
double distance(const double *from, const double *to) {
  return static_cast<double>(reinterpret_cast<std::intptr_t>(to) -
                             reinterpret_cast<std::intptr_t>(from)) /
         sizeof(double);
}

} // namespace

double ModelTarget::evaluate(std::span<const double> position, std::span<double> gradient) {
  const double logJacobian = model.copied.write(position, state);
  for (const auto [first, count] : model.adjoints)
    std::fill_n(&state[first], count, 0);
  std::size_t next = model.copied.size();
  for (const Window &window : model.windows) {
    state[window.toValues] = distance(&state[window.cells.first], &position[next]);
    state[window.toAdjoints] =
        distance(&state[window.cells.first + model.adjointShift], &gradient[next]);
    if (window.needsClearing)
      std::fill_n(&gradient[next], window.cells.count, 0);
    next += window.cells.count;
  }
  model.refresh.run(state);
  const double logDensity = model.density.evaluate(state) + logJacobian;
  model.copied.pullBack(position, state, model.adjointShift, gradient);
  for (const Window &window : model.windows)
    state[window.toValues] = 0;
  return logDensity < INFINITY ? logDensity : -INFINITY;
}

} // namespace lacewing::runtime
