#pragma once
#include "runtime/math/FarMass.h"
#include "runtime/mcmc/Profile.h"
#include "runtime/mcmc/Sampler.h"
#include "runtime/model/Coordinates.h"

namespace lacewing::runtime {

/// Moves between a peak and the far mass beside it. Each coordinate that has any gets independent
/// proposals from a table of its density, and the others shift with it; with none, this does
/// nothing.
class Leaps {
public:
  /// Looks for far mass from a typical `position`, in warm-up. If there is any, it replaces what
  /// was found before, and a place in it is returned.
  std::optional<std::vector<double>> survey(const LogDensityFunction &logDensity,
                                            std::span<const double> position);
  [[nodiscard]] bool empty() const { return paths.empty(); }
  /// Returns whether `position` has changed. The last evaluation may have been elsewhere.
  bool move(const LogDensityFunction &logDensity, std::span<double> position, Random &random) const;

  void transfer(Archive &archive);

private:
  std::vector<FarMass> paths;
  std::vector<Profile> proposals;
};

/// The log density of a few real unknowns, with as many discrete ones summed out as can be.
struct MarginalModel {
  Coordinates coordinates;
  Routine refresh;
  Total density;
  /// Draws those that are summed out.
  Routine redraw;
};

/// Leaps, as a step beside others that move the same unknowns a little at a time.
[[nodiscard]] SamplerFactory leapSampler(MarginalModel model);

} // namespace lacewing::runtime
