#pragma once
#include "runtime/mcmc/Sampler.h"
#include "runtime/model/Field.h"

namespace lacewing::runtime {

/// Draws a field that is jointly normal given everything else, by one sparse Cholesky factorisation
/// (Rue 2001). No stored value may depend on the field.
[[nodiscard]] SamplerFactory gaussianBlockSampler(FieldModel model);

} // namespace lacewing::runtime
