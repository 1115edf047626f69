#pragma once
#include "runtime/mcmc/Sampler.h"
#include "runtime/mcmc/Whitening.h"

namespace lacewing::runtime {

/// The warm-up that this sampler needs.
inline constexpr std::int64_t kWhitenedWarmup = 120;

/// Moves all the unknowns of a smooth model by the two moves of a WhitenedChain, and tunes them. It
/// must be the chain's only sampler.
[[nodiscard]] SamplerFactory whitenedSampler(WhitenedModel model);

} // namespace lacewing::runtime
