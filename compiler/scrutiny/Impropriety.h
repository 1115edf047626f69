#pragma once
#include "compiler/analysis/Dependence.h"
#include "compiler/scrutiny/Fault.h"

namespace lacewing {

/// It is a real scalar with an improper prior, and no bound on at least one side.
[[nodiscard]] bool hasFlatPrior(const Dependence &dependence, ir::Cell cell);

/// Looks for a way to infinity along which flat priors leave the density level: one parameter, a
/// linear combination of several, or a precision whose effects may vanish. Any `cells` with a
/// density serve, since such a path from one place means that the posterior has no finite integral.
[[nodiscard]] std::optional<Fault> findImpropriety(const Dependence &dependence,
                                                   std::span<const double> cells);

} // namespace lacewing
