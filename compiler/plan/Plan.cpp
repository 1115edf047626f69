#include "compiler/plan/Plan.h"

#include "compiler/analysis/Smoothness.h"
#include "compiler/plan/InlaPlan.h"
#include "compiler/plan/Problems.h"
#include "compiler/plan/StepsInTurn.h"

#include <algorithm>

namespace lacewing {
namespace {

UnknownSet unsummed(const StepMaker &maker) {
  UnknownSet rest = maker.all;
  std::erase_if(rest, [&](int unknown) { return maker.summation.unknowns.contains(unknown); });
  return rest;
}

bool allHaveGibbsSteps(const StepMaker &maker, const UnknownSet &unknowns) {
  const UnknownSet block = maker.gaussianBlockIn(unknowns);
  return std::ranges::all_of(unknowns, [&](int unknown) {
    return block.contains(unknown) || (maker.conjugateOf(unknown) && !maker.isOnARidge(unknown));
  });
}

/// One step for the whole model.
Step summedStep(const StepMaker &maker, SamplerKind kind) {
  Step step = maker.makeStep(kind, unsummed(maker));
  step.summation = maker.summation;
  return step;
}

std::variant<Step, Declined> planWhitenedStep(const StepMaker &maker) {
  const auto isWhitened = [](const auto &entry) { return entry.second == SamplerKind::Whitened; };
  const auto forced = std::ranges::find_if(maker.asked, isWhitened);
  const UnknownSet rest = unsummed(maker);
  std::variant<WhitenedPlan, Declined> whitening = Declined{"it was tried and did badly"};
  if (!std::ranges::all_of(maker.asked, isWhitened))
    whitening = Declined{"other samplers were asked for"};
  else if (maker.options.route == Route::Whitened)
    whitening = planWhitened(maker.dependence, rest, maker.summation);
  if (const auto *declined = std::get_if<Declined>(&whitening)) {
    if (forced != maker.asked.end())
      maker.failUnfit(forced->first, SamplerKind::Whitened, declined->reason);
    return *declined;
  }
  if (maker.asked.empty() && maker.summation.unknowns.empty() &&
      std::get<WhitenedPlan>(whitening).scales.effects.empty() && allHaveGibbsSteps(maker, rest))
    return Declined{"exact draws serve every unknown, and no variance is tied to its effects"};
  Step step = summedStep(maker, SamplerKind::Whitened);
  step.whitening = std::get<WhitenedPlan>(std::move(whitening));
  return step;
}

/// Where Gibbs steps serve the rest, drawing the states in turn with them costs far less.
bool sumsOutForNuts(const StepMaker &maker) {
  const UnknownSet rest = unsummed(maker);
  return maker.options.route <= Route::Summed && maker.asked.empty() &&
         !maker.summation.unknowns.empty() && maker.dependence.throughCuts().empty() &&
         !allHaveGibbsSteps(maker, rest) &&
         std::ranges::none_of(rest, [&](int unknown) { return maker.rough.contains(unknown); });
}

} // namespace

const std::map<std::string, SamplerKind> &samplerNames() {
  static const std::map<std::string, SamplerKind> names{
      {"conjugate", SamplerKind::Conjugate},   {"gibbs", SamplerKind::Conjugate},
      {"block", SamplerKind::Block},           {"enumeration", SamplerKind::Enumeration},
      {"slice", SamplerKind::Slice},           {"metropolis", SamplerKind::Metropolis},
      {"joint", SamplerKind::JointMetropolis}, {"nuts", SamplerKind::Nuts},
      {"whitened", SamplerKind::Whitened}};
  return names;
}

bool Plan::uses(SamplerKind kind) const { return std::ranges::count(steps, kind, &Step::kind) > 0; }

std::optional<Route> Plan::nextRoute(bool blind) const {
  if (overridden || !(uses(SamplerKind::Whitened) || uses(SamplerKind::Nuts)))
    return std::nullopt;
  if (uses(SamplerKind::Nuts))
    return Route::Stepwise;
  // A series that ran too long would do so under NUTS too, and a slice step finds a plateau sooner.
  // But gamma effects stay integrated out, as tiny ones cannot be sampled.
  const runtime::TableSum &sum = steps[0].summation.sum;
  return sum.counts.size() > 0 || (blind && sum.effects.empty()) ? Route::InTurn : Route::Summed;
}

Plan makePlan(const Dependence &dependence, const PlanOptions &options) {
  Plan plan{options.method, Declined{"MCMC was asked for"}};
  if (options.method != Method::Mcmc && options.samplers.empty())
    plan.inla = planInla(dependence, findRoughUnknowns(dependence));
  const auto *notInla = std::get_if<Declined>(&plan.inla);
  if (notInla && options.method == Method::Inla)
    Diagnostic(problem::kNotLatentGaussian, {}, notInla->reason)
        .hint("use `--method auto`")
        .raise();
  if (!notInla && (options.method == Method::Inla || !options.withFallback))
    return plan;

  plan.overridden = !options.samplers.empty();
  const StepMaker maker(dependence, options);
  std::variant<Step, Declined> whole = planWhitenedStep(maker);
  if (auto *step = std::get_if<Step>(&whole)) {
    plan.steps = {std::move(*step)};
    return plan;
  }
  plan.notWhitened = std::get<Declined>(whole);
  plan.steps = sumsOutForNuts(maker) ? std::vector{summedStep(maker, SamplerKind::Nuts)}
                                     : planStepsInTurn(maker);
  return plan;
}

} // namespace lacewing
