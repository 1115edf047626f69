#pragma once
#include "runtime/mcmc/GradientModel.h"
#include "runtime/mcmc/Sampler.h"

namespace lacewing::runtime {

/// NUTS on one block of a chain's state. After each step the result cell of the model's `density`
/// holds the log density at the new position.
[[nodiscard]] SamplerFactory nutsSampler(GradientModel model);

} // namespace lacewing::runtime
