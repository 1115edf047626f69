#pragma once
#include "compiler/analysis/Summation.h"

/// The cost model. It counts operations, weighted so that a unit takes about a nanosecond. No plan
/// depends on a clock.
namespace lacewing {

[[nodiscard]] double workOf(std::span<const ir::Computation> plates);
/// Of the log density of `unknowns` and its gradient.
[[nodiscard]] double gradientWork(const Dependence &dependence, const Summation &summation,
                                  const UnknownSet &unknowns);

} // namespace lacewing
