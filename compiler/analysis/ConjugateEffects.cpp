#include "compiler/analysis/ConjugateEffects.h"

#include "compiler/analysis/Hierarchy.h"
#include "compiler/analysis/Sufficiency.h"
#include "compiler/analysis/Terms.h"

#include <algorithm>
#include <utility>

namespace lacewing {
namespace {

using namespace ir;
using runtime::Family;

/// Integrating an effect out links all that its terms read.
constexpr std::int64_t kMostTermsOfAnEffect = 32;

bool isUntruncated(const Program &program, const Unknown &unknown, Family family) {
  return std::ranges::all_of(unknown.members.cells, [&](Cell cell) {
    return program.bounds.lower[cell] <= DBL_MIN &&
           program.bounds.upper[cell] >= (family == Family::Beta ? 1 - DBL_EPSILON : INFINITY);
  });
}

/// It reads one effect at each instance, and nothing that is summed out.
bool isSimple(const Dependence &dependence, const Density &density, std::span<const Effect> effects,
              int unknown, const Summation &summation) {
  const Expr &x = effects[0].place;
  bool simple =
      !x->candidates && (density.evidence || isPriorOf(dependence, density, unknown)) &&
      !dependence.involves(density.roots(), summation.unknowns) &&
      std::ranges::all_of(effects, [&](const Effect &effect) { return effect.place == x; });
  forEachCell(x, [&](Cell cell) { simple &= dependence.unknownAt(cell) == unknown; });
  return simple;
}

std::optional<Declined> findObstacle(const Dependence &dependence, int unknown,
                                     const ConjugateUpdate &update, const Summation &summation) {
  const Program &program = dependence.program;
  if (!isUntruncated(program, program.unknowns[unknown], update.family))
    return Declined{"it is truncated"};
  if (!update.independent || update.coefficients.size() != dependence.densitiesOf({unknown}).size())
    return Declined{"its values depend on each other"};
  std::int64_t terms = 0;
  for (const auto &[density, effects] : update.coefficients) {
    if (!isSimple(dependence, program.densities[density], effects, unknown, summation))
      return Declined{dependence.describe(program.densities[density]) +
                      " ties it to other latent values"};
    terms += program.densities[density].count;
  }
  if (terms > kMostTermsOfAnEffect * std::ssize(program.unknowns[unknown].members.cells))
    return Declined{"each value has many observations"};
  return std::nullopt;
}

} // namespace

void addConjugateEffects(const Dependence &dependence, int unknown, const ConjugateUpdate &update,
                         Summation &summation) {
  const Program &program = dependence.program;
  const std::vector<Cell> &cells = program.unknowns[unknown].members.cells;
  if ((update.family != Family::Gamma && update.family != Family::Beta) || cells.size() < 2 ||
      findParents(dependence, unknown).empty())
    return;
  if (const std::optional<Declined> obstacle =
          findObstacle(dependence, unknown, update, summation)) {
    summation.declined.emplace(unknown, *obstacle);
    return;
  }
  const auto first = static_cast<std::int32_t>(summation.sum.known.size());
  summation.sum.known.resize(first + cells.size(), 1);
  summation.sum.known.resize(first + 2 * cells.size(), update.family == Family::Beta ? 1 : 0);
  summation.sum.effects.push_back({update.family, first, cells});
  std::vector<std::int32_t> entries(program.cellCount());
  for (std::int32_t k = 0; k < std::ssize(cells); ++k)
    entries[cells[k]] = first + k;
  Program rest;
  for (const auto &[index, effects] : update.coefficients) {
    Density &density = rest.densities.emplace_back(program.densities[index]);
    const Expr x = effects[0].place;
    const Expr entry =
        tabulate(density.count, [&](std::int64_t k) { return entries[x[0].wholeAt(k)]; });
    for (const Effect &effect : effects)
      summation.addWeight(density.origin, density.count,
                          entry + static_cast<double>(effect.shift * cells.size()), effect.value);
    TermCollector collect{Contains(x), TermCollector::Products::Expand};
    for (const Term &term : collect(std::exchange(density.value, 0.0)))
      if (term.statistic.is(1))
        density.value = term.coefficient;
  }
  reduceToSufficientStatistics(rest);
  std::ranges::move(rest.densities, std::back_inserter(summation.rest));
  summation.unknowns.insert(unknown);
  summation.groups.push_back({{unknown},
                              std::string("in closed form, as a ") +
                                  std::string(nameOf(update.family)) + " integral for each value"});
}

} // namespace lacewing
