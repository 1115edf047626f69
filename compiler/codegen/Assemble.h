#pragma once
#include "compiler/codegen/Workshop.h"
#include "compiler/plan/Plan.h"
#include "runtime/mcmc/Chains.h"

/// From a plan to what the runtime runs, once the workshop's backend has finished.
namespace lacewing {

/// Records the cells `recorded`, then the log density, then the sum of each of `gauges`.
[[nodiscard]] runtime::ChainModel assembleChain(Workshop &workshop, const Plan &plan,
                                                std::vector<ir::Cell> recorded,
                                                std::vector<ir::Cell> joint = {},
                                                std::span<const ir::Density> gauges = {});

/// Computes and simulates `cells`, from the parameters and stored values, which it marks in `read`.
[[nodiscard]] runtime::Routine buildReport(Workshop &workshop, std::span<const ir::Cell> cells,
                                           std::vector<bool> &read);

} // namespace lacewing
