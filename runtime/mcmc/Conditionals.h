#pragma once
#include "runtime/model/Routine.h"

#include <cmath>

namespace lacewing::runtime {

/// The full conditional densities of the members of one variable. Members of one colour share no
/// term, so a sampler moves them all at once and evaluates them in one pass.
struct Conditionals {
  struct Colour {
    CellLists members;
    /// Recomputes the stored values that depend on the members.
    Routine refresh;
    /// Adds the log density of member k to the cell `results` + k.
    Routine density;
  };

  Space space = Space::Real;
  std::vector<Colour> colours;
  Cell results = 0;
  const CellBounds *bounds = nullptr;

  /// The log density of each member at the values now in `state`; minus infinity if not finite. The
  /// result lasts until the next call.
  std::span<const double> evaluate(const Colour &colour, State &state) const {
    colour.refresh.run(state);
    return current(colour, state);
  }

  /// The same where no member has moved since the stored values were computed.
  std::span<const double> current(const Colour &colour, State &state) const {
    const std::span<double> values(&state[results], colour.members.size());
    std::ranges::fill(values, 0);
    colour.density.run(state);
    for (double &value : values)
      value = std::isfinite(value) ? value : -INFINITY;
    return values;
  }
};

} // namespace lacewing::runtime
