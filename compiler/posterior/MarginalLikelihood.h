#pragma once
#include "compiler/driver/Fit.h"
#include "runtime/model/Watch.h"

namespace lacewing {

/// Why the model has no marginal likelihood, if it has none. The program must have kept its
/// observations.
[[nodiscard]] std::optional<Declined> whyUnnormalised(const ir::Program &program);

/// The log marginal likelihood, by bridge sampling with any discrete unknowns summed out. If
/// `draws` leave much error and more are cheap, it makes more under `options`.
[[nodiscard]] std::variant<runtime::Estimate, Declined>
findMarginalLikelihood(const Study &study, const JointDraws &draws, FitOptions options,
                       const runtime::Watch &watch);

} // namespace lacewing
