#include "compiler/plan/Explain.h"

#include "compiler/plan/ExplainInla.h"

#include <fmt/format.h>

#include <algorithm>

namespace lacewing {

using namespace ir;

namespace {

std::string explainWhitening(const Program &program, const WhitenedPlan &plan) {
  std::string text = fmt::format(
      "  about a normal approximation to {}, with {} precision matrix\n",
      countOf(program, plan.effects),
      plan.hessian->colourCount() < std::size_t(plan.coupling.pattern->size()) ? "a sparse"
                                                                               : "a dense");
  if (!plan.scales.unknowns.empty())
    text += fmt::format("  moves of {} carry the rest along, which undoes any funnel\n",
                        namesOf(program, plan.scales.unknowns));
  return text;
}

} // namespace

std::string namesOf(const Program &program, const UnknownSet &unknowns) {
  std::vector<int> inTextOrder(unknowns.begin(), unknowns.end());
  std::ranges::stable_sort(inTextOrder, {},
                           [&](int unknown) { return program.unknowns[unknown].origin; });
  std::vector<std::string> names;
  for (const int unknown : inTextOrder)
    names.push_back(program.nameOf(program.unknowns[unknown]));
  return names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "));
}

std::string countOf(const Program &program, const UnknownSet &unknowns) {
  std::size_t count = 0;
  for (const int unknown : unknowns)
    count += program.unknowns[unknown].members.cells.size();
  return fmt::format("{} value{}", count, count == 1 ? "" : "s");
}

std::string reductions(const Dependence &dependence, const UnknownSet &unknowns) {
  std::map<int, const Density *> byOrigin;
  for (const int index : dependence.densitiesOf(unknowns))
    if (const Density &density = dependence.program.densities[index]; density.reducedFrom > 0)
      byOrigin.try_emplace(density.origin, &density);
  std::string text;
  for (const auto &[origin, density] : byOrigin)
    text += fmt::format("  on sufficient statistics of {}: {} in place of {} terms\n",
                        dependence.describe(*density), density->count, density->reducedFrom);
  return text;
}

std::string headline(const Program &program, const Step &step) {
  const std::string names = namesOf(program, step.unknowns);
  const std::string metropolis = step.width
                                     ? fmt::format("Metropolis-Hastings of width {}", *step.width)
                                     : "adaptive Metropolis-Hastings";
  switch (step.kind) {
  case SamplerKind::Conjugate:
    return fmt::format("{}: conjugate Gibbs, {}", names, nameOf(step.conjugate->family));
  case SamplerKind::Block:
    return fmt::format("{}: conjugate Gibbs, one joint normal draw of {}", names,
                       countOf(program, step.unknowns));
  case SamplerKind::Enumeration:
    return names + ": enumeration";
  case SamplerKind::Slice:
    return names + ": slice";
  case SamplerKind::Metropolis:
    return fmt::format("{}: {}", names, metropolis);
  case SamplerKind::JointMetropolis:
    return fmt::format("{}: {} on {} together", names, metropolis, countOf(program, step.unknowns));
  case SamplerKind::Exchange:
    return names + ": Metropolis moves that keep each fixed total";
  case SamplerKind::States:
    return fmt::format("{}: one exact joint draw, {}", names, step.summation.groups[0].method);
  case SamplerKind::Whitened:
    return fmt::format("{}: whitened Hamiltonian moves on {}", names,
                       countOf(program, step.unknowns));
  case SamplerKind::Nuts:
    break;
  }
  return fmt::format("{}: NUTS on {}", names, countOf(program, step.unknowns));
}

std::string explain(const Dependence &dependence, const Plan &plan) {
  const Program &program = dependence.program;
  std::string text;
  if (const auto *field = std::get_if<LatentField>(&plan.inla)) {
    text = "method: INLA\n" + explainInla(dependence, *field);
    if (plan.method == Method::Auto)
      text += "if INLA fails its error check: MCMC\n";
  } else {
    text = "method: MCMC\n";
    if (plan.method == Method::Auto)
      text += fmt::format("  not INLA: {}\n", std::get<Declined>(plan.inla).reason);
  }
  if (plan.notWhitened)
    text += fmt::format("  not whitened: {}\n", plan.notWhitened->reason);
  for (const Step &step : plan.steps) {
    text += headline(program, step) + "\n" + reductions(dependence, step.unknowns);
    if (step.whitening)
      text += explainWhitening(program, *step.whitening);
    for (const Summation::Group &group : step.summation.groups)
      if (step.kind != SamplerKind::States)
        text +=
            fmt::format("  {} is summed out {}\n", namesOf(program, group.unknowns), group.method);
    for (const NormalEffects &effects : step.rescaled)
      text +=
          fmt::format("  {} is centred or non-centred, by how much the data say of each element\n",
                      namesOf(program, {effects.unknown}));
    for (const std::string &reason : step.reasons)
      text += fmt::format("  {}\n", reason);
  }
  for (const Array &array : program.arrays)
    if (const auto count = std::ranges::count(program.rolesOf(array), Role::Integrated))
      text += fmt::format("{}: {} censored, and replaced by the probability of the interval\n",
                          array.name, count == 1 ? "1 value" : fmt::format("{} values", count));
  for (const Unknown &unknown : program.unknowns)
    if (std::ranges::count(program.tails, unknown.origin, &Tails::origin) > 0)
      text += fmt::format("{}: censored but sampled, as something else reads it or its tails have "
                          "no known derivative\n",
                          program.nameOf(unknown));
  for (const Array &array : program.arrays)
    if (const auto count = std::ranges::count(program.rolesOf(array), Role::Predictive))
      text += fmt::format("{}: {} simulated after each draw, if monitored\n", array.name,
                          count == 1 ? "1 value" : fmt::format("{} values", count));
  return text;
}

} // namespace lacewing
