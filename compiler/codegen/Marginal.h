#pragma once
#include "compiler/analysis/Summation.h"
#include "compiler/codegen/Workshop.h"
#include "runtime/mcmc/Conditionals.h"
#include "runtime/mcmc/Leaps.h"

namespace lacewing {

/// The log density of some real `unknowns`, with those of `summation` summed out.
[[nodiscard]] runtime::MarginalModel buildMarginal(Workshop &workshop, const UnknownSet &unknowns,
                                                   const Summation &summation);

/// That of a single member, given all else.
[[nodiscard]] runtime::MarginalModel marginalOf(const runtime::Conditionals &single);

} // namespace lacewing
