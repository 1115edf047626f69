#pragma once
#include "runtime/inla/Design.h"
#include "runtime/inla/ModeSearch.h"

namespace lacewing::runtime {

/// A regular grid that spreads out from the modes until the density is negligible. Sums over it are
/// the trapezoid rule, whose error for a smooth density falls faster than any power of the spacing.
///
/// Nothing if it takes more than `mostPoints`, if the density ends abruptly, or if the grid is too
/// coarse for the density or for the way the readouts move with the hyperparameters.
[[nodiscard]] std::optional<Design>
coverWithLattice(Explorer &explorer, std::span<const Mode> modes, std::size_t mostPoints);

} // namespace lacewing::runtime
