#include "compiler/analysis/Hierarchy.h"

#include "compiler/analysis/Terms.h"

#include <algorithm>
#include <map>

namespace lacewing {
namespace {

using namespace ir;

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

std::optional<NormalEffects::Prior> asCentredPrior(const Dependence &dependence,
                                                   const Density &density, int unknown) {
  const Program &program = dependence.program;
  const CellLists &members = program.unknowns[unknown].members;
  const Terms terms = termsInUnknowns(density.value);
  if (terms.size() != 1 || !terms[0].statistic.is(Op::Mul) || terms[0].coefficient->range.upper > 0)
    return std::nullopt;
  const Expr scale = terms[0].statistic[terms[0].statistic[0].is(Op::Square) ? 1 : 0];
  if (dependence.involves({scale}, {unknown}) || scale->range.lower <= 0)
    return std::nullopt;
  const Expr node = program.nodeCell(density);
  std::map<Cell, std::pair<std::int32_t, double>>
      byNode; // an instance, and the trace of the precision
  for (std::int32_t k = 0; k < density.count; ++k)
    byNode.try_emplace(node.wholeAt(k), k, 0).first->second.second -=
        4 * terms[0].coefficient.at(k);
  std::vector<std::int32_t> instances;
  std::vector<double> diagonal;
  std::vector<double> freedom;
  for (std::size_t member = 0; member < members.size(); ++member) {
    const std::span<const Cell> cells = members[member];
    if (!byNode.contains(cells[0]))
      return std::nullopt;
    const auto size = static_cast<double>(cells.size());
    const auto free =
        std::ranges::count_if(cells, [&](Cell cell) { return program.bounds.upper[cell] > 0; });
    instances.insert(instances.end(), cells.size(), byNode[cells[0]].first);
    diagonal.insert(diagonal.end(), cells.size(), byNode[cells[0]].second / size);
    freedom.insert(freedom.end(), cells.size(), static_cast<double>(free - 1) / size);
  }
  return NormalEffects::Prior{density.origin,
                              std::ssize(instances),
                              load(column(members.cells), kFinite),
                              column(diagonal) * gathering(instances)(scale),
                              0.0,
                              column(freedom)};
}

} // namespace

bool isPriorOf(const Dependence &dependence, const Density &density, int unknown) {
  const Program &program = dependence.program;
  return density.origin == program.unknowns[unknown].origin &&
         dependence.unknownAt(program.nodeCell(density).wholeAt(0)) == unknown;
}

std::optional<NormalEffects> findNormalEffects(const Dependence &dependence, int unknown) {
  const Program &program = dependence.program;
  const bool centred = program.unknowns[unknown].space == Space::Centred;
  // A rescaled value may be any real number.
  if (!centred && !program.isUnbounded(program.unknowns[unknown]))
    return std::nullopt;
  NormalEffects effects{unknown};
  std::int64_t covered = 0;
  for (const int index : dependence.densitiesOf({unknown})) {
    const Density &density = program.densities[index];
    if (isPriorOf(dependence, density, unknown)) {
      const std::optional<NormalEffects::Prior> prior =
          (centred ? asCentredPrior : asNormalPrior)(dependence, density, unknown);
      if (!prior || (!centred && groupBy({density.node}, density.count, density.count - 1)))
        return std::nullopt;
      effects.priors.push_back(*prior);
      covered += prior->count;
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
  if (!hierarchical || covered != std::ssize(program.unknowns[unknown].members.cells))
    return std::nullopt;
  return effects;
}

UnknownSet findParents(const Dependence &dependence, int unknown) {
  UnknownSet parents;
  for (const int index : dependence.densitiesOf({unknown}))
    if (const Density &density = dependence.program.densities[index];
        isPriorOf(dependence, density, unknown))
      parents.merge(dependence.unknownsIn(density.roots()));
  parents.erase(unknown);
  return parents;
}

UnknownSet findTopLevel(const Dependence &dependence) {
  UnknownSet top;
  for (int unknown = 0; unknown < std::ssize(dependence.program.unknowns); ++unknown)
    if (findParents(dependence, unknown).empty())
      top.insert(unknown);
  return top;
}

} // namespace lacewing
