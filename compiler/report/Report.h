#pragma once
#include "compiler/driver/Fit.h"
#include "runtime/model/Watch.h"

namespace lacewing {

/// One self-contained HTML page on a fit, or on a fit by INLA and one by MCMC of the same study.
///
/// A fit needs the draws of only the summaries that drawsForReport() marks. `study` may be null,
/// and the sections that need it then give `whyNoStudy`. Unless the fit has draws of all its
/// parameters, the predictive checks take a short run of their own, with `options`.
[[nodiscard]] std::string makeReport(std::span<const Fit> fits, const Study *study,
                                     const FitOptions &options, const runtime::Watch &watch,
                                     std::string_view whyNoStudy = "they were not given");

/// By summary of the fit by MCMC among `fits`; empty if there is none.
[[nodiscard]] std::vector<bool> drawsForReport(std::span<const Fit> fits);

/// Whether a file may be written over: it is a report, or is absent or empty.
[[nodiscard]] bool isFreeForReport(const std::filesystem::path &file);

} // namespace lacewing
