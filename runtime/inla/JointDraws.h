#pragma once
#include "runtime/inla/Design.h"
#include "runtime/inla/InlaModel.h"
#include "runtime/inla/Marginal.h"

namespace lacewing::runtime {

/// Sets those of `marginals` that the model's reports compute. The hyperparameters are drawn evenly
/// from their posterior. The field is drawn from its normal approximation, and each element is bent
/// to its own marginal. Returns false if the approximation fails at a draw.
[[nodiscard]] bool summariseReports(const InlaModel &model, Explorer &explorer,
                                    const Design &design, std::span<Marginal> marginals);

} // namespace lacewing::runtime
