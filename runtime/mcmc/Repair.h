#pragma once
#include "runtime/mcmc/Conditionals.h"

namespace lacewing::runtime {

/// One sweep of a random search for a state with positive density. `penalties` gives each scalar
/// member zero if all its terms are possible, and otherwise a negative number that shrinks as they
/// come closer. Members with a penalty try one jump, of any size, and keep it if it helps.
void repair(const Conditionals &penalties, State &state);

} // namespace lacewing::runtime
