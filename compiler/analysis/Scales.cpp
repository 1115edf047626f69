#include "compiler/analysis/Scales.h"

#include "compiler/analysis/Hierarchy.h"
#include "runtime/model/Coordinates.h"

#include <algorithm>
#include <utility>

namespace lacewing {
namespace {

using namespace ir;

/// One proposal for all of them is accepted too seldom past this.
constexpr std::size_t kMostScales = 12;

std::size_t freedomOf(const Program &program, const Unknown &unknown) {
  runtime::Coordinates coordinates;
  coordinates.addAll(unknown.space, unknown.members, program.bounds);
  return coordinates.size();
}

/// Adds the largest unknowns first, each unless it spoils a term that is quadratic so far.
LatentField findQuadraticTerms(const Dependence &dependence, const UnknownSet &candidates,
                               const UnknownSet &summed) {
  const Program &program = dependence.program;
  std::vector<int> order(candidates.begin(), candidates.end());
  std::ranges::stable_sort(order, std::greater(), [&](int unknown) {
    return program.unknowns[unknown].members.cells.size();
  });
  LatentField field;
  std::map<int, FieldTerm> terms;
  for (const int unknown : order) {
    if (program.unknowns[unknown].space != Space::Centred &&
        !program.isUnbounded(program.unknowns[unknown]))
      continue;
    field.unknowns.insert(unknown);
    std::map<int, FieldTerm> changed;
    for (const int density : dependence.densitiesOf({unknown})) {
      if (dependence.involves(program.densities[density].roots(), summed))
        continue;
      auto result = findFieldTerm(dependence, density, field.unknowns, FieldKind::Gaussian);
      if (auto *term = std::get_if<FieldTerm>(&result)) {
        changed[density] = std::move(*term);
      } else if (terms.contains(density)) {
        field.unknowns.erase(unknown);
        changed.clear();
        break;
      }
    }
    changed.merge(terms);
    terms = std::move(changed);
  }
  for (auto &[density, term] : terms)
    field.terms.push_back(std::move(term));
  return field;
}

} // namespace

Scales findScales(const Dependence &dependence, const UnknownSet &candidates,
                  const UnknownSet &summed) {
  const Program &program = dependence.program;
  const auto effectsOf = [&](const FieldTerm &term) -> std::optional<int> {
    for (const int unknown : candidates)
      if (isPriorOf(dependence, program.densities[term.density], unknown))
        return unknown;
    return std::nullopt;
  };
  Scales scales{.field = findQuadraticTerms(dependence, candidates, summed)};
  std::vector<FieldTerm> terms = std::exchange(scales.field.terms, {});
  std::ranges::stable_partition(terms,
                                [&](const FieldTerm &term) { return effectsOf(term).has_value(); });
  for (FieldTerm &term : terms) {
    UnknownSet wanted = dependence.unknownsIn(program.densities[term.density].roots());
    std::erase_if(wanted, [&](int unknown) { return scales.field.unknowns.contains(unknown); });
    if (wanted.empty())
      continue;
    wanted.insert(scales.unknowns.begin(), scales.unknowns.end());
    std::size_t count = 0;
    for (const int unknown : wanted)
      count += !candidates.contains(unknown) ? kMostScales + 1
                                             : freedomOf(program, program.unknowns[unknown]);
    const std::optional<int> effects = effectsOf(term);
    const bool isPriorOfField = effects && scales.field.unknowns.contains(*effects);
    if (count > kMostScales) {
      scales.leftOut = isPriorOfField ? effects : scales.leftOut;
      continue;
    }
    scales.unknowns = std::move(wanted);
    scales.field.terms.push_back(std::move(term));
    if (isPriorOfField)
      scales.effects.insert(*effects);
  }
  return scales;
}

} // namespace lacewing
