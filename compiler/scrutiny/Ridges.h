#pragma once
#include "compiler/scrutiny/Fault.h"
#include "compiler/scrutiny/Sample.h"

/// Parameters that the data tie to each other, and that only vague priors keep from going anywhere.
///
/// Their posterior is proper and may be sampled well, but it reports the priors. That is a fault
/// only if one of them is monitored: a contrast of an over-parameterised model is fine. Nor is it
/// one if the priors are narrow, as they are then meant to settle what the data cannot.
namespace lacewing {

/// Finds a linear or multiplicative ridge in the draws. If the chains have not `converged`, it may
/// be among any of the recorded parameters.
[[nodiscard]] std::optional<Fault> findRidge(const Sample &sample, bool converged);

/// A ridge along which the slowest parameter creeps, so that it has not yet met its prior.
[[nodiscard]] std::optional<Fault> findSlowRidge(const Sample &sample);

/// The same as the first with no draws, from how far the `monitored` spread beside their sd given
/// the rest at the typical values `cells`.
[[nodiscard]] std::optional<Fault> findRidge(const Dependence &dependence,
                                             std::span<const ir::Cell> monitored,
                                             std::span<const runtime::Summary> summaries,
                                             std::span<const double> cells);

} // namespace lacewing
