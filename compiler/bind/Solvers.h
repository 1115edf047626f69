#pragma once
#include "compiler/ir/Program.h"

namespace lacewing {

/// Keeps in memory the computed nodes that a solver's function reads but that are fixed while it
/// runs. Inlined, they would be computed again at each step.
void storeSolverCoefficients(ir::Program &program);

/// Gives each call of a solver (`ode`, `integral`, `solution`) its body: the plates that compute
/// the function's values from its variables, which the solver runs again and again.
void attachSolverBodies(ir::Program &program);

} // namespace lacewing
