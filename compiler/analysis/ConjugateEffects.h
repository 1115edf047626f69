#pragma once
#include "compiler/analysis/Conjugacy.h"
#include "compiler/analysis/Summation.h"

namespace lacewing {

/// Integrates `unknown` out in `summation`, if it is a plate of untruncated gamma or beta effects
/// with unknown parents, each conjugate to a few observations of its own. That leaves a negative
/// binomial, a beta-binomial or the like, and no funnel.
void addConjugateEffects(const Dependence &dependence, int unknown, const ConjugateUpdate &update,
                         Summation &summation);

} // namespace lacewing
