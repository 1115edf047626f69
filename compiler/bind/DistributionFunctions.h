#pragma once
#include "compiler/bind/Lowering.h"

namespace lacewing::bind {

/// Lowers `dnorm(x, ...)`, `pnorm`, `qnorm` and `logdensity.norm`, and the same for any
/// distribution. In a NIMBLE model the first three have the parameters and the flags of R.
[[nodiscard]] std::optional<Tensor> lowerDistributionFunction(Lowering &lowering,
                                                              const ast::Expr &call, Scope &scope);

} // namespace lacewing::bind
