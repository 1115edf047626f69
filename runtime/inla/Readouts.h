#pragma once
#include "runtime/inla/Design.h"
#include "runtime/inla/InlaModel.h"
#include "runtime/inla/Marginal.h"

namespace lacewing::runtime {

/// Sets those of `marginals` that are readouts. Each is a mixture over the design, through a
/// monotone function, so none needs draws.
void summariseReadouts(const InlaModel &model, const Projections &readouts, const Weighted &design,
                       std::span<Marginal> marginals);

} // namespace lacewing::runtime
