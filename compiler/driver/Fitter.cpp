#include "compiler/driver/Fitter.h"

#include "compiler/driver/Inits.h"
#include "compiler/driver/InlaRoute.h"
#include "compiler/plan/Explain.h"
#include "runtime/mcmc/Archive.h"

namespace lacewing {

Fitter::Fitter(ir::Program bound, FitOptions wishes, Warnings &warnings)
    : options(std::move(wishes)), owned(std::move(bound)), analysed(owned, options) {
  for (const Dataset &file : options.inits)
    inits.push_back(placeInits(owned, file, warnings));
  fit.seed = options.seed;
}

void Fitter::run(const runtime::Watch &watcher) {
  watch = watcher;
  fit.status = Fit::Status::Running;
  if (!sampling && !begin()) {
    fit.status = watch.mustStop() ? Fit::Status::Stopped : Fit::Status::Finished;
    return;
  }
  for (;;) {
    sampling->run();
    time("sample");
    if (sampling->assessment.ending == runtime::Assessment::Ending::Stopped)
      break;
    if (changeRoute())
      continue;
    if (sampling->extensions == options.extensions.size())
      break;
    sampling->extend();
  }
  keepAssessment();
}

bool Fitter::begin() {
  Method method = options.plan.method;
  Plan plan = planned(method, options.plan.route);
  if (const auto *field = std::get_if<LatentField>(&plan.inla)) {
    if (tryInla(*field))
      return false;
    plan = planned(method = Method::Mcmc, options.plan.route);
  }
  routes.push_back({method, options.plan.route});
  startSampling(std::move(plan));
  return true;
}

bool Fitter::changeRoute() {
  using enum runtime::Assessment::Ending;
  const runtime::Chains &chains = *sampling->chains;
  const bool blind = chains.suitability() == runtime::Suitability::Blind;
  const bool failed =
      sampling->assessment.ending == Diverging || sampling->assessment.ending == Unsuited;
  const std::optional<Route> next = sampling->plan.nextRoute(blind);
  if (!failed || !next || sampling->extensions > 0)
    return false;
  reached.clear();
  if (sampling->plan.uses(SamplerKind::Whitened) &&
      chains.suitability() != runtime::Suitability::Lost)
    for (std::size_t chain = 0; chain < chains.size(); ++chain)
      reached.emplace_back(chains.cells(chain).begin(), chains.cells(chain).end());
  std::ranges::move(chains.farPlaces(), std::back_inserter(farPlaces));
  // The next plan starts with chains in both places.
  for (std::size_t chain = 1; blind && chain < reached.size(); chain += 2)
    reached[chain] = farPlaces[chain / 2 % farPlaces.size()].cells;
  fit.notes.emplace_back(sampling->plan.uses(SamplerKind::Nuts)
                             ? "NUTS kept diverging, so the fit was made again without it"
                             : "whitened moves did not suit the posterior, so the fit was made "
                               "again without them");
  routes.push_back({Method::Mcmc, *next});
  startSampling(planned(Method::Mcmc, *next));
  return true;
}

void Fitter::transfer(runtime::Archive &archive) {
  if (!archive.loading)
    time("sample");
  archive(routes, farPlaces, fit.notes, fit.seconds);
  if (archive.loading)
    restore();
  archive(*sampling);
}

/// Makes chains for the last of `routes`, with nothing in them yet.
void Fitter::restore() {
  for (const auto [method, route] : std::span(routes).first(routes.size() - 1))
    for (const Step &step : planned(method, route).steps)
      summations.push_back(step.summation);
  compile(planned(routes.back().method, routes.back().route));
  std::vector<runtime::State> states;
  for (std::uint32_t chain = 0; chain < std::uint32_t(options.chains); ++chain)
    states.emplace_back(owned.values, sampling->workshop.memorySize(),
                        runtime::Random(options.seed, chain));
  sampling->start(std::move(states), watch, pauses);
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

Fit Fitter::outline() const {
  Fit shown = fit;
  if (!sampling)
    return shown;
  shown.draws.resize(sampling->chains->size());
  shown.length = sampling->chains->length();
  shown.thin = sampling->chains->thin;
  if (fit.status == Fit::Status::Running)
    nameSummaries(std::vector<runtime::Summary>(analysed.monitored.size()), shown);
  else if (const std::int64_t stride = sampling->assessment.derivedStride; stride > 1)
    shown.notes.push_back(fmt::format("{} computed monitors are summarised from one in every {} "
                                      "draws, to save time; a higher `--ess` uses more of them",
                                      sampling->chains->draws().derivedCount(), stride));
  return shown;
}

Fit Fitter::result() const {
  Fit whole = outline();
  if (!sampling)
    return whole;
  const std::size_t count = analysed.monitored.size();
  for (auto &chain : whole.draws)
    chain.resize(count);
  sampling->chains->draws().forEachColumn(
      [&](std::size_t k) { return k < count; }, 1,
      [&](std::size_t k, const runtime::ColumnDraws &draws) {
        for (std::size_t chain = 0; chain < draws.size(); ++chain)
          whole.draws[chain][k].assign(draws[chain].begin(), draws[chain].end());
      });
  return whole;
}

Fit Fitter::takeResult() {
  Fit whole = result();
  sampling.reset();
  return whole;
}

Plan Fitter::planned(Method method, Route route) {
  PlanOptions wishes = options.plan;
  wishes.method = method;
  wishes.route = route;
  wishes.withFallback = false;
  Plan plan = makePlan(analysed.dependence, wishes);
  fit.plan = explain(analysed.dependence, plan);
  time("plan");
  return plan;
}

runtime::State Fitter::start(Starts &starts, const Workshop &workshop, std::size_t chain,
                             bool disperse) {
  return starts.find(workshop.memorySize(), {options.seed, static_cast<std::uint32_t>(chain)},
                     inits.empty() ? std::span<const double>() : inits[chain % inits.size()],
                     disperse);
}

std::vector<runtime::State> Fitter::startChains() {
  Starts starts(analysed.dependence);
  for (const Summation &summation : summations)
    starts.drawStatesBy(summation);
  const Workshop &workshop = sampling->workshop;
  std::vector<runtime::State> states;
  for (std::uint32_t chain = 0; chain < std::uint32_t(options.chains); ++chain)
    if (reached.empty())
      states.push_back(start(starts, workshop, chain, inits.size() < 2 || chain >= inits.size()));
    else
      states.push_back(
          starts.find(workshop.memorySize(), {options.seed, chain}, reached[chain], false));
  return states;
}

void Fitter::nameSummaries(std::span<const runtime::Summary> summaries, Fit &into) const {
  into.summaries.clear();
  into.labels.clear();
  for (const ir::Cell cell : analysed.monitored) {
    const ir::Array &array = owned.arrayOf(cell);
    into.summaries.push_back({array.elementName(cell - array.base), summaries[into.labels.size()]});
    into.labels.push_back(array.elementLabel(cell - array.base));
  }
}

bool Fitter::tryInla(const LatentField &field) {
  const auto summaries = fitByInla({analysed, options, watch, jit, fit,
                                    [&](const Workshop &workshop) {
                                      Starts starts(analysed.dependence);
                                      return start(starts, workshop, 0, false);
                                    },
                                    [&](const std::string &stage) { time(stage); }},
                                   field);
  if (summaries && !summaries->empty())
    nameSummaries(*summaries, fit);
  return summaries.has_value();
}

void Fitter::compile(Plan plan) {
  for (const Step &step : plan.steps)
    summations.push_back(step.summation);
  sampling.reset();
  sampling = std::make_unique<Sampling>(analysed, options, std::move(plan), jit);
  jit.finish();
  time("compile");
}

void Fitter::startSampling(Plan plan) {
  compile(std::move(plan));
  sampling->start(startChains(), watch, pauses);
  time("start");
}

void Fitter::keepAssessment() {
  fit.verdict = sampling->judge(farPlaces);
  nameSummaries(sampling->assessment.summaries, fit);
  fit.invalidProposals = sampling->assessment.tally.invalid;
  fit.acceptance = sampling->acceptanceRates();
  fit.status = sampling->assessment.ending == runtime::Assessment::Ending::Stopped
                   ? Fit::Status::Stopped
                   : Fit::Status::Finished;
}

} // namespace lacewing
