#pragma once
#include "compiler/ir/Program.h"

namespace lacewing {

/// Replaces the density of each censored node by the probability of its interval, such as a
/// survival term.
///
/// The interval must be known, and the tails of the distribution differentiable in its parameters.
/// Nothing else may read the node, and no value in `monitored` may depend on it.
void integrateCensored(ir::Program &program, std::span<const ir::Cell> monitored);

} // namespace lacewing
