#pragma once
#include "runtime/mcmc/Conditionals.h"
#include "runtime/mcmc/Sampler.h"

namespace lacewing::runtime {

/// Metropolis moves that keep the sum of each member's cells: an amount passes from one cell,
/// chosen at random, to another. A member of one cell is in no sum, and takes plain random-walk
/// steps.
[[nodiscard]] SamplerFactory exchangeSampler(Conditionals conditionals);

} // namespace lacewing::runtime
