#include "runtime/mcmc/Repair.h"

#include "runtime/model/Interval.h"

namespace lacewing::runtime {
namespace {

double jumpFrom(double value, Interval interval, Space space, Random &random) {
  // A count that is seen in full must equal its lower bound.
  if (space == Space::Whole && std::isfinite(interval.lower) && random.uniform() < 0.05)
    return interval.lower;
  // Mostly near, sometimes a thousand times further or nearer.
  const double jump = random.normal() * std::exp(2.5 * random.normal());
  if (space == Space::Whole)
    return std::clamp(value + std::copysign(std::ceil(std::abs(jump)), jump), interval.lower,
                      interval.upper);
  const double moved = interval.unbounded() ? jump : std::clamp(jump, -10.0, 10.0);
  return interval.constrain(interval.unconstrain(value) + moved).value;
}

} // namespace

void repair(const Conditionals &penalties, State &state) {
  for (const Conditionals::Colour &colour : penalties.colours) {
    const std::span<const Cell> cells = colour.members.cells;
    const std::span<const double> now = penalties.evaluate(colour, state);
    const std::vector<double> before(now.begin(), now.end());
    if (std::ranges::min(before) == 0)
      continue;
    std::vector<double> values;
    for (std::size_t k = 0; k < cells.size(); ++k) {
      const Cell cell = cells[k];
      values.push_back(state[cell]);
      if (before[k] < 0)
        state[cell] =
            jumpFrom(state[cell], {penalties.bounds->lower[cell], penalties.bounds->upper[cell]},
                     penalties.space, state.random);
    }
    penalties.evaluate(colour, state);
    // A discrete state may pass its conflict on to a neighbour; a real one would only drift.
    for (std::size_t k = 0; k < cells.size(); ++k)
      if (now[k] < before[k] || (now[k] == before[k] && penalties.space != Space::Whole))
        state[cells[k]] = values[k];
    colour.refresh.run(state);
  }
}

} // namespace lacewing::runtime
