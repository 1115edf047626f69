#pragma once
#include "compiler/codegen/Workshop.h"
#include "compiler/plan/WhitenedPlan.h"
#include "runtime/mcmc/Whitening.h"

namespace lacewing {

[[nodiscard]] runtime::WhitenedModel buildWhitened(Workshop &workshop, const WhitenedPlan &plan,
                                                   const Summation &summation);

} // namespace lacewing
