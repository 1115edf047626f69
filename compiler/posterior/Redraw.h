#pragma once
#include "compiler/driver/Fit.h"
#include "runtime/model/Watch.h"

namespace lacewing {

/// A fit by MCMC, with draws of all its parameters.
struct Drawn {
  Fit fit;
  JointDraws joint;
};

/// Makes a fit again. If it was by MCMC, its seed gives the same draws; if by INLA, which has none,
/// they are those of exact MCMC. Throws InputError.
[[nodiscard]] Drawn redraw(const Study &study, FitOptions options, const runtime::Watch &watch);

/// The draws of the monitors as joint draws, if those include every parameter.
[[nodiscard]] std::optional<JointDraws> jointFromMonitors(const Study &study, const Fit &fit,
                                                          const std::function<void()> &loadDraws);

} // namespace lacewing
