#pragma once
#include "compiler/bind/Variables.h"

namespace lacewing::bind {

/// For relations that refer to each other.
struct CyclicGroup {
  /// WinBUGS lets uniform nodes bound each other. Their joint density is the product of their own.
  bool mutualBounds = false;
  /// Plates in which each unobserved node reads all of its parameters, to be searched for cycles.
  std::vector<ir::Computation> parents;
};

/// Adds the densities of a `~` relation to the program, and for its unobserved nodes an unknown
/// with a centre and a draw. Conditions that the data settle are checked now, with InputError.
void bindStochastic(Variables &variables, int relation, CyclicGroup *group);

} // namespace lacewing::bind
