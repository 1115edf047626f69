#pragma once
#include "compiler/analysis/Hierarchy.h"
#include "compiler/codegen/Workshop.h"
#include "runtime/mcmc/GradientModel.h"

namespace lacewing {

/// The log density of `unknowns` and its gradient. A density's value and adjoints come from one
/// loop; stored plates keep their values and get a reverse sweep.
[[nodiscard]] runtime::GradientModel buildGradient(Workshop &workshop, const UnknownSet &unknowns,
                                                   std::span<const NormalEffects> rescaled);

} // namespace lacewing
