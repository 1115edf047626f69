#pragma once
#include "compiler/analysis/Hierarchy.h"
#include "compiler/analysis/Summation.h"
#include "compiler/codegen/Workshop.h"
#include "runtime/mcmc/GradientModel.h"

namespace lacewing {

struct GradientRequest {
  const UnknownSet &unknowns;
  const Summation &summation;
  std::span<const NormalEffects> rescaled;
  /// Makes each cell of a centred vector a coordinate, for a sampler that keeps their sum itself.
  bool centredAsFree = false;
};

/// The log density of some unknowns and its gradient, in the order of inCoordinateOrder(). A
/// density's value and adjoints come from one loop; stored plates keep their values and get a
/// reverse sweep.
[[nodiscard]] runtime::GradientModel buildGradient(Workshop &workshop,
                                                   const GradientRequest &request);

} // namespace lacewing
