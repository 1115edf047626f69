#pragma once
#include "compiler/bind/Variables.h"

namespace lacewing::bind {

/// Adds the densities of a `~` relation to the program, and for its unobserved nodes an unknown
/// with a centre and a draw. Conditions that the data settle are checked now, with InputError.
///
/// If `parents` is given, it gets plates in which each unobserved node reads all of its parameters,
/// to be searched for cycles.
void bindStochastic(Variables &variables, int relation, std::vector<ir::Computation> *parents);

} // namespace lacewing::bind
