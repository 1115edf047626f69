#pragma once
#include "compiler/syntax/Diagnostic.h"

namespace lacewing::problem {

inline constexpr Problem kNotSampled{"not-sampled", "`--sampler` names `{}`, which is not sampled"};
inline constexpr Problem kUnfitSampler{"unfit-sampler", "`{}` cannot be sampled by `{}`: {}"};
inline constexpr Problem kNotLatentGaussian{"not-latent-gaussian",
                                            "INLA cannot fit this model: {}"};

} // namespace lacewing::problem
