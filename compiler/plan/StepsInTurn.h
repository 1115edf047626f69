#pragma once
#include "compiler/plan/StepMaker.h"

namespace lacewing {

/// Divides the unknowns among steps, each of which moves its own given all the others.
[[nodiscard]] std::vector<Step> planStepsInTurn(const StepMaker &maker);

} // namespace lacewing
