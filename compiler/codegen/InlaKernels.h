#pragma once
#include "compiler/analysis/Observations.h"
#include "compiler/codegen/Workshop.h"
#include "runtime/inla/InlaModel.h"

namespace lacewing {

/// All that INLA runs, ready once the workshop's backend has finished.
[[nodiscard]] runtime::InlaModel assembleInla(Workshop &workshop, const LatentField &field,
                                              const std::vector<ir::Cell> &monitored,
                                              std::span<const ObservedPlate> observations = {});

} // namespace lacewing
