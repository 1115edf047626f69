#pragma once
#include "runtime/inla/Explorer.h"
#include "runtime/inla/Strategy.h"

namespace lacewing::runtime {

/// The marginals of the readouts by one of the classical strategies. The Laplace approximation of
/// `at` must be at its mode.
[[nodiscard]] std::vector<SkewedNormal> classicalMarginals(Conditional &at, Strategy strategy,
                                                           const Watch &watch);

} // namespace lacewing::runtime
