#pragma once
#include "runtime/mcmc/Conditionals.h"
#include "runtime/mcmc/Sampler.h"

namespace lacewing::runtime {

/// Draws each whole, bounded member exactly from its full conditional, by trying all of its values.
[[nodiscard]] SamplerFactory enumerationSampler(Conditionals conditionals);

} // namespace lacewing::runtime
