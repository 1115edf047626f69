#pragma once
#include "runtime/mcmc/Conditionals.h"
#include "runtime/mcmc/Sampler.h"

namespace lacewing::runtime {

/// Draws each whole, bounded member exactly from its full conditional, by trying all combinations
/// of the values of its cells.
[[nodiscard]] SamplerFactory enumerationSampler(Conditionals conditionals);

} // namespace lacewing::runtime
