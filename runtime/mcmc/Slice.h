#pragma once
#include "runtime/mcmc/Conditionals.h"
#include "runtime/mcmc/Sampler.h"

namespace lacewing::runtime {

/// Slice sampling of each scalar member, with a width tuned in warm-up. A real member moves on its
/// unconstrained scale; a whole one is the floor of a real number.
[[nodiscard]] SamplerFactory sliceSampler(Conditionals conditionals);

} // namespace lacewing::runtime
