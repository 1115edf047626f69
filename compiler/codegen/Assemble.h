#pragma once
#include "compiler/codegen/Workshop.h"
#include "compiler/plan/Plan.h"
#include "runtime/inla/Inla.h"
#include "runtime/mcmc/Chains.h"

/// From a plan to what the runtime runs, once the workshop's backend has finished.
namespace lacewing {

/// Records the cells `recorded`, and after them the log density.
[[nodiscard]] runtime::ChainModel assembleChain(Workshop &workshop, const Plan &plan,
                                                std::vector<ir::Cell> recorded);

[[nodiscard]] runtime::InlaModel assembleInla(Workshop &workshop, const LatentField &field,
                                              const std::vector<ir::Cell> &monitored);

} // namespace lacewing
