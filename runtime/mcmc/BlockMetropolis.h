#pragma once
#include "runtime/mcmc/Sampler.h"
#include "runtime/model/Coordinates.h"

namespace lacewing::runtime {

/// The log density of a few continuous unknowns, without a gradient.
struct BlockModel {
  Coordinates coordinates;
  Routine refresh;
  Total density;
  /// Makes it the textbook method: one proposal in each iteration, with this sd in every direction.
  std::optional<double> width;
};

/// Random-walk Metropolis on the whole block, whose proposal learns the posterior's shape in
/// warm-up while aiming to accept 0.234 (the robust adaptive Metropolis of Vihola 2012).
[[nodiscard]] SamplerFactory blockMetropolisSampler(BlockModel model);

} // namespace lacewing::runtime
