#pragma once
#include "compiler/codegen/Jit.h"
#include "compiler/codegen/Workshop.h"
#include "compiler/driver/Analysed.h"

namespace lacewing {

/// What the route through INLA shares with the rest of a fit.
struct FitInProgress {
  const Analysed &analysed;
  const FitOptions &options;
  const runtime::Watch &watch;
  Jit &jit;
  Fit &fit;
  std::function<runtime::State(const Workshop &)> start;
  /// Books the time since the last call to a stage.
  std::function<void(const std::string &)> time;
};

/// A line on the precision matrix, if the plan is for INLA.
[[nodiscard]] std::string explainSparsity(const Analysed &analysed, const Plan &plan);

/// Compiles, runs and judges INLA. Returns the summaries of the monitors, which are empty if there
/// is no result; or nothing, with a note, if the fit should go on by MCMC.
[[nodiscard]] std::optional<std::vector<runtime::Summary>> fitByInla(const FitInProgress &progress,
                                                                     const LatentField &field);

} // namespace lacewing
