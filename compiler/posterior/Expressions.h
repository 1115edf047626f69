#pragma once
#include "compiler/driver/Fit.h"
#include "runtime/output/Series.h"

namespace lacewing {

/// Each element of each expression at every draw. Throws InputError.
[[nodiscard]] std::vector<runtime::Series>
evaluateExpressions(Study study, std::span<const ast::Expr> expressions, const JointDraws &draws,
                    std::uint64_t seed);

} // namespace lacewing
