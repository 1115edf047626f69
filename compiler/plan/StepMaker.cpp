#include "compiler/plan/StepMaker.h"

#include "compiler/analysis/ConjugateEffects.h"
#include "compiler/analysis/Smoothness.h"
#include "compiler/plan/Problems.h"

#include <algorithm>

namespace lacewing {

using namespace ir;

StepMaker::StepMaker(const Dependence &graph, const PlanOptions &wishes)
    : dependence(graph), program(graph.program), options(wishes), rough(findRoughUnknowns(graph)),
      totals(findFixedTotals(graph)) {
  for (int unknown = 0; unknown < std::ssize(program.unknowns); ++unknown) {
    all.insert(unknown);
    conjugacy.push_back(findConjugacy(dependence, unknown));
  }
  for (const auto &[name, kind] : options.samplers) {
    const std::size_t before = asked.size();
    for (const int unknown : all)
      if (arrayNameOf(unknown) == name) {
        checkFit(unknown, kind);
        asked[unknown] = kind;
      }
    if (asked.size() == before)
      Diagnostic(problem::kNotSampled, {}, name).raise();
  }

  UnknownSet free = all;
  std::erase_if(free, [&](int unknown) {
    return totals.unknowns.contains(unknown) || dependence.isUndirected(unknown) ||
           (asked.contains(unknown) && asked[unknown] != SamplerKind::Whitened);
  });
  UnknownSet discrete = free;
  std::erase_if(discrete,
                [&](int unknown) { return program.unknowns[unknown].space != Space::Whole; });
  summation = findSummation(dependence, discrete);
  for (const int unknown : free)
    if (conjugateOf(unknown))
      addConjugateEffects(dependence, unknown, *conjugateOf(unknown), summation);
}

double StepMaker::valueCount(int unknown) const {
  double most = 0;
  for (const Cell cell : program.unknowns[unknown].members.cells)
    most = std::max(most, program.bounds.upper[cell] - program.bounds.lower[cell] + 1);
  return most;
}

UnknownSet StepMaker::gaussianBlockIn(const UnknownSet &candidates) const {
  UnknownSet block = findField(dependence, candidates, FieldKind::Gaussian).unknowns;
  const bool separate =
      block.size() == 1 && conjugateOf(*block.begin()) && conjugateOf(*block.begin())->independent;
  return separate ? UnknownSet{} : block;
}

bool StepMaker::isOnARidge(int unknown) const {
  const auto isLocation = [&](int other) {
    return conjugateOf(other) && conjugateOf(other)->family == runtime::Family::Normal;
  };
  return isLocation(unknown) && !program.isUnbounded(program.unknowns[unknown]) &&
         (!conjugateOf(unknown)->independent ||
          std::ranges::any_of(dependence.densitiesOf({unknown}), [&](int density) {
            return std::ranges::count_if(dependence.unknownsIn(program.densities[density].roots()),
                                         isLocation) > 1;
          }));
}

Step StepMaker::makeStep(SamplerKind kind, const UnknownSet &unknowns) const {
  Step step{kind, unknowns};
  if (kind == SamplerKind::Conjugate) {
    step.conjugate = *conjugateOf(*unknowns.begin());
  } else if (kind == SamplerKind::Block) {
    step.field = findField(dependence, unknowns, FieldKind::Gaussian);
    for (const auto &[unknown, why] : step.field->excluded)
      failUnfit(unknown, kind, why.reason);
  }
  for (const int unknown : unknowns) {
    const std::string subject = unknowns.size() > 1 ? nameOf(unknown) + " is " : "";
    if (asked.contains(unknown))
      step.reasons.push_back(subject + "chosen with --sampler");
    if (const auto width = options.widths.find(arrayNameOf(unknown));
        width != options.widths.end()) {
      if (step.width.value_or(width->second) != width->second)
        failUnfit(unknown, kind, "the variables that move together must have one width");
      step.width = width->second;
    }
    if (summation.declined.contains(unknown))
      step.reasons.push_back(
          fmt::format("{}not summed out: {}", subject, summation.declined.at(unknown).reason));
    if (step.conjugate || step.field || kind == SamplerKind::Whitened ||
        program.unknowns[unknown].space == Space::Whole)
      continue;
    if (const auto *declined = std::get_if<Declined>(&conjugacy.at(unknown)))
      step.reasons.push_back(fmt::format("{}not conjugate: {}", subject, declined->reason));
    if (rough.contains(unknown))
      step.reasons.push_back("no gradient: " + rough.at(unknown).reason);
    if (kind == SamplerKind::Nuts)
      if (std::optional<NormalEffects> effects = findNormalEffects(dependence, unknown))
        step.rescaled.push_back(std::move(*effects));
  }
  return step;
}

void StepMaker::checkFit(int unknown, SamplerKind kind) const {
  const Space space = program.unknowns[unknown].space;
  constexpr double kMostEnumeratedOnRequest = 1e5;
  if (dependence.isUndirected(unknown) && kind == SamplerKind::JointMetropolis)
    failUnfit(unknown, kind, rough.at(unknown).reason);
  if (totals.unknowns.contains(unknown))
    failUnfit(unknown, kind, "it is part of a fixed total");
  if (kind == SamplerKind::Conjugate && !conjugateOf(unknown))
    failUnfit(unknown, kind, std::get<Declined>(conjugacy.at(unknown)).reason);
  if (kind == SamplerKind::Nuts && rough.contains(unknown))
    failUnfit(unknown, kind, rough.at(unknown).reason);
  if (kind == SamplerKind::Enumeration &&
      (space != Space::Whole || valueCount(unknown) > kMostEnumeratedOnRequest))
    failUnfit(unknown, kind, "it has too many values");
  if ((kind == SamplerKind::JointMetropolis || options.widths.contains(arrayNameOf(unknown))) &&
      space == Space::Whole)
    failUnfit(unknown, kind, "it is discrete");
  if (kind == SamplerKind::Slice && space != Space::Whole && space != Space::Real)
    failUnfit(unknown, kind, "its elements cannot move one at a time");
}

void StepMaker::failUnfit(int unknown, SamplerKind kind, std::string_view why) const {
  const auto named =
      std::ranges::find(samplerNames(), kind, [](const auto &entry) { return entry.second; });
  Diagnostic(problem::kUnfitSampler, program.origins[program.unknowns[unknown].origin].range,
             nameOf(unknown), named->first, why)
      .raise();
}

} // namespace lacewing
