#pragma once
#include "compiler/plan/Plan.h"

namespace lacewing {

/// The plan and its reasons, as lines of text.
[[nodiscard]] std::string explain(const Dependence &dependence, const Plan &plan);

/// "tau: conjugate Gibbs, gamma"
[[nodiscard]] std::string headline(const ir::Program &program, const Step &step);

} // namespace lacewing
