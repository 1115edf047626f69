#include "compiler/codegen/Workshop.h"

#include "compiler/analysis/Terms.h"
#include "compiler/bind/Problems.h"

#include <algorithm>
#include <cassert>
#include <limits>
#include <utility>

namespace lacewing {

using namespace ir;

Workshop::Workshop(const Dependence &graph, Backend &kernels)
    : dependence(graph), program(graph.program), backend(kernels),
      span(program.cellCount() +
           static_cast<Cell>(std::ranges::count(program.roles, Role::Parameter))),
      nextShadowed(program.cellCount()), nextScratch(0) {
  static_cast<void>(scratch(std::int64_t{3} * span));
}

Cell Workshop::shadowed(std::int64_t count) {
  assert(nextShadowed + count <= span);
  return std::exchange(nextShadowed, nextShadowed + static_cast<Cell>(count));
}

Cell Workshop::scratch(std::int64_t count) {
  constexpr double kMostCells = std::numeric_limits<Cell>::max();
  if (static_cast<double>(nextScratch + count) > kMostCells)
    Diagnostic(problem::kTooLarge, {}, "a chain", static_cast<double>(nextScratch + count),
               kMostCells)
        .raise();
  return static_cast<Cell>(std::exchange(nextScratch, nextScratch + count));
}

const Blankets &Workshop::blankets() {
  return lazyBlankets ? *lazyBlankets : lazyBlankets.emplace(dependence);
}

Density Workshop::partOf(Density part, const UnknownSet &unknowns, bool involving) const {
  Contains involved(
      [&](const Expr &node) { return node.is(Op::Load) && dependence.involves({node}, unknowns); });
  Terms terms =
      TermCollector(std::ref(involved), TermCollector::Products::Keep, [](const Expr &node) {
        return !node.is(Op::Add) && !node.is(Op::Sub);
      })(part.value);
  std::erase_if(terms, [&](const Term &term) { return term.statistic.is(1) == involving; });
  part.value = sumOf(terms);
  for (Expr *condition : {&part.domain, &part.support})
    for (const Expr &conjunct : conjuncts(std::exchange(*condition, 1.0)))
      if (involved(conjunct) == involving)
        *condition = both(*condition, conjunct);
  return part;
}

runtime::Total Workshop::total(std::span<const Density> densities) {
  const Cell result = scratch(1);
  std::vector<Loop> loops;
  for (const Density &density : densities)
    loops.push_back({density.count, densityEffects(density, result)});
  return {compileIndependent(backend, loops), result};
}

std::vector<Effect> densityEffects(const Density &density, const Expr &result) {
  const Expr value = density.value + select(both(density.domain, density.support), 0.0, -INFINITY);
  return value.is(0) ? std::vector<Effect>{} : std::vector{addTo(result, value)};
}

} // namespace lacewing
