#include "compiler/driver/Fit.h"

#include "compiler/codegen/Assemble.h"
#include "compiler/codegen/Jit.h"
#include "compiler/driver/Inits.h"
#include "compiler/driver/InlaRoute.h"
#include "compiler/driver/Monitors.h"
#include "compiler/driver/Pipeline.h"
#include "compiler/driver/Starts.h"
#include "compiler/driver/Stopwatch.h"
#include "compiler/driver/Verdict.h"
#include "compiler/plan/Explain.h"
#include "runtime/mcmc/WhitenedHmc.h"

#include <fmt/format.h>

namespace lacewing {
namespace {

using ir::Cell;

constexpr double kDefaultEss = 1000;
/// Enough for the diagnostics themselves to be believed.
constexpr double kEssOfFixedRun = 400;
constexpr std::int64_t kDefaultWarmup = 300;
/// About what NUTS takes for an effective draw, on a posterior that is far from normal.
constexpr double kEvaluationsOfNuts = 200;

/// The cap on a chain's iterations, for each effective draw asked for. It counts work, not time, so
/// that a seed fixes the result.
double iterationsAllowed(const ir::Program &program, const Plan &plan) {
  constexpr double kFewest = 40;
  constexpr double kMost = 1000;
  constexpr double kMostTerms = 1e7;
  double terms = 20;
  for (const ir::Density &density : program.densities)
    terms += static_cast<double>(density.count);
  const double passes = plan.uses(SamplerKind::Nuts) || plan.uses(SamplerKind::Whitened) ? 60 : 4;
  return std::clamp(kMostTerms / (passes * terms), kFewest, kMost);
}

class Fitter {
public:
  Fitter(ir::Program &bound, const FitOptions &wishes, const runtime::Watch &watcher,
         Warnings &warnings)
      : program(bound), options(wishes), watch(watcher), analysed(bound, wishes),
        starts(analysed.dependence) {
    for (const Dataset &file : options.inits)
      inits.push_back(placeInits(program, file, warnings));
  }

  Fit run() {
    PlanOptions wishes = options.plan;
    wishes.withFallback = false;
    Plan plan = planned(wishes);
    if (const auto *field = std::get_if<LatentField>(&plan.inla)) {
      if (tryInla(*field))
        return std::move(fit);
      wishes.method = Method::Mcmc;
      plan = planned(wishes);
    }
    while (const std::optional<Route> next = sample(plan)) {
      fit.notes.emplace_back(plan.uses(SamplerKind::Nuts)
                                 ? "NUTS kept diverging, so the fit was made again without it"
                                 : "whitened moves did not suit the posterior, so the fit was made "
                                   "again without them");
      wishes.method = Method::Mcmc;
      wishes.route = *next;
      plan = planned(wishes);
    }
    return std::move(fit);
  }

private:
  void time(const std::string &stage) { fit.seconds[stage] += stopwatch.lap(); }

  Plan planned(const PlanOptions &wishes) {
    Plan plan = makePlan(analysed.dependence, wishes);
    fit.plan = explain(analysed.dependence, plan);
    time("plan");
    return plan;
  }

  runtime::State start(const Workshop &workshop, std::size_t chain, bool disperse) {
    return starts.find(workshop.memorySize(), {options.seed, static_cast<std::uint32_t>(chain)},
                       inits.empty() ? std::span<const double>() : inits[chain % inits.size()],
                       disperse);
  }

  void keepSummaries(std::span<const runtime::Summary> summaries) {
    fit.summaries.clear();
    fit.labels.clear();
    for (const Cell cell : analysed.monitored) {
      const ir::Array &array = program.arrayOf(cell);
      fit.summaries.push_back({array.elementName(cell - array.base), summaries[fit.labels.size()]});
      fit.labels.push_back(array.elementLabel(cell - array.base));
    }
  }

  /// Returns whether the fit is done.
  bool tryInla(const LatentField &field) {
    const auto summaries =
        fitByInla({analysed, options, watch, jit, fit,
                   [&](const Workshop &workshop) { return start(workshop, 0, false); },
                   [&](const std::string &stage) { time(stage); }},
                  field);
    if (summaries && !summaries->empty())
      keepSummaries(*summaries);
    return summaries.has_value();
  }

  std::vector<runtime::State> startChains(const Workshop &workshop, const Plan &plan) {
    for (const Step &step : plan.steps)
      starts.drawStatesBy(step.summation);
    std::vector<runtime::State> states;
    for (std::uint32_t chain = 0; chain < std::uint32_t(options.chains); ++chain)
      if (reached.empty())
        states.push_back(start(workshop, chain, inits.size() < 2 || chain >= inits.size()));
      else
        states.push_back(
            starts.find(workshop.memorySize(), {options.seed, chain}, reached[chain], false));
    return states;
  }

  [[nodiscard]] runtime::StoppingRule stoppingRule(const Plan &plan) const {
    const bool whitened = plan.uses(SamplerKind::Whitened);
    runtime::StoppingRule rule{
        options.ess.value_or(options.draws ? kEssOfFixedRun : kDefaultEss),
        analysed.monitored.size(),
        options.warmup.value_or(whitened ? runtime::kWhitenedWarmup : kDefaultWarmup),
        options.draws};
    const double allowance = iterationsAllowed(program, plan) * std::max(rule.ess, kDefaultEss);
    rule.mostIterations = rule.warmup + static_cast<std::int64_t>(allowance) * options.thin;
    if (whitened && !plan.overridden)
      rule.mostEvaluations = kEvaluationsOfNuts;
    for (const Cell cell : analysed.monitored)
      rule.computed.push_back(program.roles[cell] == ir::Role::Computed);
    return rule;
  }

  /// Chains may agree only because all have left a wide, low plateau and none has come back.
  void checkFarStates(std::span<const Cell> recorded, std::span<const runtime::Summary> summaries) {
    constexpr double kFarInSd = 10;
    for (const std::vector<double> &state : farStates)
      for (std::size_t k = 0; k < recorded.size(); ++k)
        if (const Cell cell = recorded[k];
            program.roles[cell] == ir::Role::Parameter && summaries[k].sd > 0 &&
            std::abs(state[cell] - summaries[k].mean) > kFarInSd * summaries[k].sd)
          fit.verdict = judgeFarMass(program.cellName(cell), state[cell]);
  }

  /// Returns the route to try instead, if this one fails.
  std::optional<Route> sample(const Plan &plan) {
    std::vector<Cell> recorded = analysed.monitored;
    std::ranges::copy(unmonitoredTopLevel(analysed.dependence, analysed.monitored),
                      std::back_inserter(recorded));
    std::vector<std::string> names;
    for (const Cell cell : recorded)
      names.push_back(program.cellName(cell));
    names.emplace_back("the log density");
    Workshop workshop(analysed.dependence, jit);
    const runtime::ChainModel model = assembleChain(workshop, plan, recorded);
    jit.finish();
    time("compile");

    runtime::Chains chains(model, startChains(workshop, plan), options.threads, watch);
    chains.thin = options.thin;
    time("start");

    const runtime::StoppingRule rule = stoppingRule(plan);
    const runtime::Assessment assessment = runUntilConverged(chains, model, rule);
    time("sample");

    reached.clear();
    if (plan.uses(SamplerKind::Whitened) && chains.suitability() != runtime::Suitability::Lost)
      for (std::size_t chain = 0; chain < chains.size(); ++chain)
        reached.emplace_back(chains.cells(chain).begin(), chains.cells(chain).end());
    std::string stuck;
    for (std::size_t step = 0; step < plan.steps.size(); ++step)
      if (chains.tally(step).failures > 0)
        stuck = program.nameOf(program.unknowns[*plan.steps[step].unknowns.begin()]);
    fit.verdict = judgeChains(assessment, rule, names, stuck);
    if (fit.verdict.trusted)
      checkFarStates(recorded, assessment.summaries);
    const bool blind = chains.suitability() == runtime::Suitability::Blind;
    if (blind)
      farStates = reached;
    keepSummaries(assessment.summaries);
    fit.invalidProposals = assessment.tally.invalid;
    fit.thin = chains.thin;
    fit.draws = chains.takeDraws(analysed.monitored.size());
    using enum runtime::Assessment::Ending;
    if (assessment.ending != Diverging && assessment.ending != Unsuited)
      return std::nullopt;
    return plan.nextRoute(blind);
  }

  Stopwatch stopwatch;
  const ir::Program &program;
  const FitOptions &options;
  const runtime::Watch &watch;
  Analysed analysed;
  Starts starts;
  std::vector<std::vector<double>> inits;
  /// By chain, where the last plan ended, if the next may start there.
  std::vector<std::vector<double>> reached;
  /// The same, where a probe found mass in places far apart.
  std::vector<std::vector<double>> farStates;
  Jit jit;
  Fit fit;
};

} // namespace

Analysed::Analysed(ir::Program &program, const FitOptions &options)
    : monitored(options.monitors.empty()
                    ? defaultMonitors(Dependence(program), options.everyNode)
                    : namedMonitors(program, fmt::to_string(fmt::join(options.monitors, ",")))),
      dependence(specialiseProgram(program, monitored)) {}

Fit fitModel(ir::Program &program, const FitOptions &options, const runtime::Watch &watch,
             Warnings &warnings) {
  return Fitter(program, options, watch, warnings).run();
}

} // namespace lacewing
