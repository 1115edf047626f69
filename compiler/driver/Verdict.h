#pragma once
#include "compiler/driver/Fit.h"
#include "runtime/mcmc/Convergence.h"

namespace lacewing {

/// `names` are those of the recorded cells; `stuck` names a step that failed to move, if any did.
[[nodiscard]] Verdict judgeChains(const runtime::Assessment &assessment,
                                  const runtime::StoppingRule &rule,
                                  std::span<const std::string> names, const std::string &stuck);

[[nodiscard]] Verdict distrust(const std::string &why);

/// For chains that did not keep to a place known to hold mass.
[[nodiscard]] Verdict judgeFarMass(std::string_view name, double value);

} // namespace lacewing
