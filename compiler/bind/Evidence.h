#pragma once
#include "compiler/ir/Program.h"

namespace lacewing {

/// Leaves out of the posterior the stochastic nodes from which no evidence descends. Their
/// densities integrate to one, so they become predictive, to be simulated afterwards if anyone
/// asks.
void separatePredictive(ir::Program &program);

} // namespace lacewing
