#include "compiler/analysis/Hierarchy.h"

#include "compiler/analysis/Terms.h"

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;

bool isPriorOf(const Dependence &dependence, const Density &density, int unknown) {
  const Program &program = dependence.program;
  return density.origin == program.unknowns[unknown].origin &&
         dependence.unknownAt(program.nodeCell(density).wholeAt(0)) == unknown;
}

std::optional<NormalEffects::Prior> asNormalPrior(const Dependence &dependence,
                                                  const Density &density, int unknown) {
  const Expr x = load(dependence.program.nodeCell(density), kFinite);
  NormalEffects::Prior prior{density.origin, density.count, x, 0.0, 0.0};
  TermCollector collect{Contains(x), TermCollector::Products::Expand};
  for (const auto &[coefficient, statistic] : collect(density.value)) {
    if (statistic == square(x))
      prior.precision = -2.0 * coefficient;
    else if (statistic == x)
      prior.linear = coefficient;
    else if (!statistic.is(1))
      return std::nullopt;
  }
  if (prior.precision.is(0) || dependence.involves({prior.precision, prior.linear}, {unknown}))
    return std::nullopt;
  return prior;
}

} // namespace

std::optional<NormalEffects> findNormalEffects(const Dependence &dependence, int unknown) {
  const Program &program = dependence.program;
  NormalEffects effects{unknown};
  std::int64_t covered = 0;
  for (const int index : dependence.densitiesOf({unknown})) {
    const Density &density = program.densities[index];
    if (isPriorOf(dependence, density, unknown)) {
      const std::optional<NormalEffects::Prior> prior = asNormalPrior(dependence, density, unknown);
      if (!prior || groupBy({density.node}, density.count, density.count - 1))
        return std::nullopt;
      effects.priors.push_back(*prior);
      covered += density.count;
      continue;
    }
    for (const Expr &access : loadsOf({density.value})) {
      if (dependence.sources(access).indirect.contains(unknown))
        return std::nullopt;
      if (dependence.sources(access).direct.contains(unknown))
        effects.uses.push_back({index, access});
    }
  }
  const bool hierarchical =
      std::ranges::any_of(effects.priors, [](const NormalEffects::Prior &prior) {
        return !prior.precision.isData() || !prior.linear.isData();
      });
  if (!hierarchical || covered != std::ssize(program.unknowns[unknown].members))
    return std::nullopt;
  return effects;
}

UnknownSet findTopLevel(const Dependence &dependence) {
  UnknownSet top;
  for (int unknown = 0; unknown < std::ssize(dependence.program.unknowns); ++unknown)
    if (std::ranges::none_of(dependence.densitiesOf({unknown}), [&](int index) {
          const Density &density = dependence.program.densities[index];
          return isPriorOf(dependence, density, unknown) &&
                 dependence.unknownsIn(density.roots()).size() > 1;
        }))
      top.insert(unknown);
  return top;
}

} // namespace lacewing
