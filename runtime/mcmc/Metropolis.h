#pragma once
#include "runtime/mcmc/Conditionals.h"
#include "runtime/mcmc/Sampler.h"

namespace lacewing::runtime {

/// Random-walk Metropolis-Hastings for each continuous member, on its unconstrained scale. In
/// warm-up each member's step is tuned by Robbins-Monro to accept 0.44 of proposals for a scalar
/// and 0.234 for a block (Roberts and Rosenthal 2001).
///
/// With a `width` it is the textbook method: one proposal of that sd in each iteration.
[[nodiscard]] SamplerFactory metropolisSampler(Conditionals conditionals,
                                               std::optional<double> width = {});

} // namespace lacewing::runtime
