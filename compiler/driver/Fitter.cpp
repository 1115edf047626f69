#include "compiler/driver/Fitter.h"

#include "compiler/driver/Inits.h"
#include "compiler/driver/InlaRoute.h"
#include "compiler/plan/Explain.h"

namespace lacewing {

Fitter::Fitter(ir::Program bound, FitOptions wishes, Warnings &warnings)
    : options(std::move(wishes)), owned(std::move(bound)), analysed(owned, options),
      starts(analysed.dependence) {
  for (const Dataset &file : options.inits)
    inits.push_back(placeInits(owned, file, warnings));
  fit.seed = options.seed;
}

void Fitter::run(const runtime::Watch &watcher) {
  watch = watcher;
  PlanOptions wishes = options.plan;
  wishes.withFallback = false;
  Plan plan = planned(wishes);
  if (const auto *field = std::get_if<LatentField>(&plan.inla)) {
    if (tryInla(*field))
      return;
    wishes.method = Method::Mcmc;
    plan = planned(wishes);
  }
  while (const std::optional<Route> next = sample(std::move(plan))) {
    fit.notes.emplace_back(sampling->plan.uses(SamplerKind::Nuts)
                               ? "NUTS kept diverging, so the fit was made again without it"
                               : "whitened moves did not suit the posterior, so the fit was made "
                                 "again without them");
    wishes.method = Method::Mcmc;
    wishes.route = *next;
    plan = planned(wishes);
  }
}

void Fitter::drawMore(std::int64_t count, const runtime::Watch &watcher) {
  watch = watcher;
  stopwatch.lap();
  sampling->drawMore(count);
  time("sample");
  keepAssessment();
}

JointDraws Fitter::drawAfresh(std::int64_t count, std::int64_t thin,
                              const runtime::Watch &watcher) {
  watch = watcher;
  sampling->chains->forgetDraws();
  sampling->chains->thin = thin;
  sampling->chains->draw(count, "sampling");
  return jointDraws();
}

Fit Fitter::result() const {
  Fit whole = fit;
  if (!sampling)
    return whole;
  whole.draws.resize(sampling->chains->size());
  for (std::size_t k = 0; k < analysed.monitored.size(); ++k) {
    const std::vector<std::span<const double>> columns = sampling->chains->draws(k);
    for (std::size_t chain = 0; chain < columns.size(); ++chain)
      whole.draws[chain].emplace_back(columns[chain].begin(), columns[chain].end());
  }
  return whole;
}

Fit Fitter::takeResult() {
  if (sampling)
    fit.draws = sampling->chains->takeDraws(analysed.monitored.size());
  sampling.reset();
  return std::move(fit);
}

Plan Fitter::planned(const PlanOptions &wishes) {
  Plan plan = makePlan(analysed.dependence, wishes);
  fit.plan = explain(analysed.dependence, plan);
  time("plan");
  return plan;
}

runtime::State Fitter::start(const Workshop &workshop, std::size_t chain, bool disperse) {
  return starts.find(workshop.memorySize(), {options.seed, static_cast<std::uint32_t>(chain)},
                     inits.empty() ? std::span<const double>() : inits[chain % inits.size()],
                     disperse);
}

std::vector<runtime::State> Fitter::startChains() {
  for (const Step &step : sampling->plan.steps)
    starts.drawStatesBy(step.summation);
  const Workshop &workshop = sampling->workshop;
  std::vector<runtime::State> states;
  for (std::uint32_t chain = 0; chain < std::uint32_t(options.chains); ++chain)
    if (reached.empty())
      states.push_back(start(workshop, chain, inits.size() < 2 || chain >= inits.size()));
    else
      states.push_back(
          starts.find(workshop.memorySize(), {options.seed, chain}, reached[chain], false));
  return states;
}

void Fitter::keepSummaries(std::span<const runtime::Summary> summaries) {
  fit.summaries.clear();
  fit.labels.clear();
  for (const ir::Cell cell : analysed.monitored) {
    const ir::Array &array = owned.arrayOf(cell);
    fit.summaries.push_back({array.elementName(cell - array.base), summaries[fit.labels.size()]});
    fit.labels.push_back(array.elementLabel(cell - array.base));
  }
}

bool Fitter::tryInla(const LatentField &field) {
  const auto summaries =
      fitByInla({analysed, options, watch, jit, fit,
                 [&](const Workshop &workshop) { return start(workshop, 0, false); },
                 [&](const std::string &stage) { time(stage); }},
                field);
  if (summaries && !summaries->empty())
    keepSummaries(*summaries);
  return summaries.has_value();
}

std::optional<Route> Fitter::sample(Plan plan) {
  sampling.reset();
  sampling = std::make_unique<Sampling>(analysed, options, std::move(plan), jit);
  jit.finish();
  time("compile");
  sampling->start(startChains(), watch);
  time("start");
  sampling->run();
  time("sample");
  keepAssessment();

  const runtime::Chains &chains = *sampling->chains;
  reached.clear();
  if (sampling->plan.uses(SamplerKind::Whitened) &&
      chains.suitability() != runtime::Suitability::Lost)
    for (std::size_t chain = 0; chain < chains.size(); ++chain)
      reached.emplace_back(chains.cells(chain).begin(), chains.cells(chain).end());
  const bool blind = chains.suitability() == runtime::Suitability::Blind;
  if (blind)
    farStates = reached;
  using enum runtime::Assessment::Ending;
  if (sampling->assessment.ending != Diverging && sampling->assessment.ending != Unsuited)
    return std::nullopt;
  return sampling->plan.nextRoute(blind);
}

void Fitter::keepAssessment() {
  fit.verdict = sampling->judge(farStates);
  keepSummaries(sampling->assessment.summaries);
  fit.invalidProposals = sampling->assessment.tally.invalid;
  fit.acceptance = sampling->acceptanceRates();
  fit.length = sampling->chains->length();
  fit.thin = sampling->chains->thin;
}

} // namespace lacewing
