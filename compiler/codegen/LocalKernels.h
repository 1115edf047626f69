#pragma once
#include "compiler/analysis/Conjugacy.h"
#include "compiler/codegen/Workshop.h"
#include "runtime/mcmc/Conditionals.h"
#include "runtime/mcmc/Conjugate.h"

/// Routines that touch only the Markov blankets of the members that move.
namespace lacewing {

/// `members` are lists of cells of `unknowns`. `reshape`, if given, turns each density into what is
/// to be summed in its place.
[[nodiscard]] runtime::Conditionals
buildConditionals(Workshop &workshop, const UnknownSet &unknowns, const ir::CellLists &members,
                  const std::function<ir::Density(const ir::Density &)> &reshape = {});

[[nodiscard]] runtime::ConjugateModel buildConjugate(Workshop &workshop, int unknown,
                                                     const ConjugateUpdate &update);

} // namespace lacewing
