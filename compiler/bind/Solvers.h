#pragma once
#include "compiler/ir/Program.h"

namespace lacewing {

/// Gives each call of a solver (`ode`, `integral`, `solution`) its body: the plates that compute
/// the function's values from its variables, which the solver runs again and again.
void attachSolverBodies(ir::Program &program);

} // namespace lacewing
