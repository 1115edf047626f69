#pragma once
#include "compiler/analysis/Dependence.h"

#include <map>

namespace lacewing {

/// The unknowns in which the log density has no usable gradient, each with the reason: it is
/// discrete, or it reaches the density through a jump (`step`, `round`, an index), a moving
/// support, or a function with no known derivative. Kinks (`abs`, `max`, `sort`) do no harm.
[[nodiscard]] std::map<int, Declined> findRoughUnknowns(const Dependence &dependence);

/// The same, but a few walls between unknowns, as in an order constraint, do no harm. They suit a
/// sampler that can give up if it keeps hitting one.
[[nodiscard]] std::map<int, Declined> findRoughUnknownsWithinWalls(const Dependence &dependence);

} // namespace lacewing
