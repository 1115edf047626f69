#include "compiler/driver/Sampling.h"

#include "compiler/codegen/Assemble.h"
#include "compiler/codegen/Derivation.h"
#include "compiler/driver/Monitors.h"
#include "compiler/driver/Verdict.h"
#include "compiler/plan/Explain.h"
#include "compiler/scrutiny/Impropriety.h"
#include "compiler/scrutiny/Labels.h"
#include "runtime/mcmc/Archive.h"
#include "runtime/mcmc/WhitenedHmc.h"

namespace lacewing {
namespace {

using ir::Cell;

constexpr double kDefaultEss = 1000;
constexpr std::int64_t kDefaultWarmup = 300;
/// About what NUTS takes for an effective draw, on a posterior that is far from normal.
constexpr double kEvaluationsOfNuts = 200;
constexpr double kFewestIterations = 40;

/// The cap on a chain's iterations, for each effective draw asked for. It counts work, not time, so
/// that a seed fixes the result.
double iterationsAllowed(const ir::Program &program, const Plan &plan) {
  constexpr double kMost = 1000;
  constexpr double kMostTerms = 1e7;
  double terms = 20;
  for (const ir::Density &density : program.densities)
    terms += static_cast<double>(density.count);
  const double passes = plan.uses(SamplerKind::Nuts) || plan.uses(SamplerKind::Whitened)
                            ? runtime::kUsualTrajectory
                            : 4;
  return std::clamp(kMostTerms / (passes * terms), kFewestIterations, kMost);
}

/// The aim once that many extensions have begun. A fixed length gives way to a shorter one after
/// it.
Extension aimOf(const FitOptions &options, std::size_t begun) {
  Extension aim{options.draws, options.ess};
  for (const Extension &next : std::span(options.extensions).first(begun))
    aim = {next.draws, next.ess ? next.ess : aim.ess};
  for (; aim.draws && begun < options.extensions.size() && options.extensions[begun].draws; ++begun)
    aim.draws = std::min(aim.draws, options.extensions[begun].draws);
  return aim;
}

runtime::StoppingRule stoppingRule(const Analysed &analysed, const FitOptions &options,
                                   const Plan &plan, std::size_t extensions) {
  const ir::Program &program = analysed.dependence.program;
  const Extension aim = aimOf(options, extensions);
  const bool whitened = plan.uses(SamplerKind::Whitened);
  runtime::StoppingRule rule{
      aim.ess.value_or(aim.draws ? kEssOfFixedRun : kDefaultEss), analysed.monitored.size(),
      options.warmup.value_or(whitened ? runtime::kWhitenedWarmup : kDefaultWarmup), aim.draws};
  const auto capAt = [&](double iterations) {
    return rule.warmup +
           static_cast<std::int64_t>(iterations * std::max(rule.ess, kDefaultEss)) * options.thin;
  };
  rule.mostIterations = capAt(iterationsAllowed(program, plan));
  rule.lowestCap = capAt(kFewestIterations);
  rule.mayGiveUp = plan.nextRoute(false).has_value();
  rule.keepsDraws = extensions > 0;
  if (whitened && !plan.overridden && !rule.keepsDraws)
    rule.mostEvaluations = kEvaluationsOfNuts;
  for (const Cell cell : analysed.monitored)
    rule.computed.push_back(program.roles[cell] == ir::Role::Computed);
  return rule;
}

std::vector<Cell> recordedCells(const Analysed &analysed) {
  std::vector<Cell> recorded = analysed.monitored;
  std::ranges::copy(unmonitoredTopLevel(analysed.dependence, analysed.monitored),
                    std::back_inserter(recorded));
  return recorded;
}

/// The parameters, and what is simulated for the monitors, so that functions of those agree with
/// them.
std::vector<Cell> jointCells(const Analysed &analysed) {
  const ir::Program &program = analysed.dependence.program;
  std::vector<bool> reported(program.cellCount());
  for (const Cell cell : analysed.monitored)
    reported[cell] = true;
  std::vector<ir::Computation> plates = program.computations;
  std::ranges::copy(program.draws, std::back_inserter(plates));
  static_cast<void>(neededFor(plates, reported));
  return ir::instancesWhere(program.cellCount(), [&](Cell cell) {
    return program.roles[cell] == ir::Role::Parameter ||
           (program.roles[cell] == ir::Role::Predictive && reported[cell]);
  });
}

std::vector<Gauge> gaugesOf(const Analysed &analysed, const Plan &plan) {
  UnknownSet sampled;
  for (const Step &step : plan.steps)
    sampled.insert(step.unknowns.begin(), step.unknowns.end());
  std::vector<Gauge> gauges = gaugesOfRounding(analysed.dependence, sampled);
  for (const ir::Density &trick : analysed.tricks)
    gauges.push_back(gaugeOfTrick(analysed.dependence.program, trick));
  std::ranges::move(gaugesOfIndices(analysed.dependence), std::back_inserter(gauges));
  return gauges;
}

runtime::ChainModel chainModel(Workshop &workshop, const Plan &plan, const Analysed &analysed,
                               const FitOptions &options, std::span<const Gauge> gauges) {
  std::vector<ir::Density> counts;
  std::ranges::transform(gauges, std::back_inserter(counts), &Gauge::count);
  std::vector<Cell> recorded = recordedCells(analysed);
  runtime::ChainModel model =
      assembleChain(workshop, plan, cellsToStore(workshop.program, recorded),
                    options.keepJoint ? jointCells(analysed) : std::vector<Cell>(), counts);
  // The log density, and the gauges.
  recorded.insert(recorded.end(), model.recorded.end() - 1 - std::ssize(gauges),
                  model.recorded.end());
  if (recorded != model.recorded) {
    model.derivation = buildDerivation(workshop, recorded, model.recorded);
    model.recorded = std::move(recorded);
  }
  return model;
}

} // namespace

Sampling::Sampling(const Analysed &analysed, const FitOptions &wishes, Plan chosen,
                   ir::Backend &backend)
    : plan(std::move(chosen)), gauges(gaugesOf(analysed, plan)),
      workshop(analysed.dependence, backend),
      model(chainModel(workshop, plan, analysed, wishes, gauges)), analysis(analysed),
      program(workshop.program), options(wishes) {
  setRule();
}

std::span<const Cell> Sampling::recordedOfModel() const {
  return std::span(model.recorded).first(model.recorded.size() - gauges.size() - 1);
}

void Sampling::setRule() {
  rule = stoppingRule(analysis, options, plan, extensions);
  rule.logDensity = recordedOfModel().size();
  rule.doomed = foreseen.has_value();
  rule.ignored.insert(unlabelled.begin(), unlabelled.end());
  for (std::size_t k = model.recorded.size() - gauges.size(); k < model.recorded.size(); ++k)
    rule.ignored.insert(k);
}

void Sampling::foresee() {
  constexpr double kSymmetric = 1e-7;
  const std::span<const Cell> recorded = recordedOfModel();
  foreseen = findImpropriety(analysis.dependence, chains->cells(0));
  if (const auto found =
          findRelabelling(analysis.dependence, analysis.monitored, chains->cells(0), kSymmetric);
      found && found->logRatio < kSymmetric) {
    if (found->changesMonitors() && !foreseen)
      foreseen = found->fault(program);
    // Monitors that ignore the labels are right whichever labelling each chain has.
    for (std::size_t k = rule.monitored; k < recorded.size(); ++k)
      if (std::ranges::any_of(found->moved, [&](Cell cell) {
            return &program.arrayOf(cell) == &program.arrayOf(recorded[k]);
          }))
        unlabelled.push_back(k);
  }
  setRule();
}

void Sampling::run() {
  if (progress.phase == runtime::Progress::Phase::Fresh)
    foresee();
  assessment = runUntilConverged(*chains, model, rule, progress);
}

void Sampling::start(std::vector<runtime::State> states, const runtime::Watch &watch,
                     const runtime::Pauses &pauses) {
  chains.emplace(model, std::move(states), options.threads, watch, pauses).thin = options.thin;
}

void Sampling::extend() {
  ++extensions;
  setRule();
  progress = progressAfter(*chains);
}

void Sampling::transfer(runtime::Archive &archive) {
  archive(extensions, progress, foreseen, unlabelled);
  chains->transfer(archive, program.values, workshop.memorySize());
  if (archive.loading)
    setRule();
}

std::string Sampling::stuckUnknowns() const {
  for (std::size_t step = 0; step < plan.steps.size(); ++step)
    if (chains->tally(step).failures > 0)
      return namesOf(program, plan.steps[step].unknowns);
  return "";
}

Verdict Sampling::judge(std::span<const runtime::FarPlace> farPlaces) const {
  Circumstances circumstances{foreseen, gauges, stuckUnknowns(), chains->farPlaces()};
  std::ranges::copy(farPlaces, std::back_inserter(circumstances.farPlaces));
  return judgeChains({analysis.dependence, *chains, assessment, recordedOfModel(), rule.monitored},
                     circumstances);
}

std::map<std::string, double> Sampling::acceptanceRates() const {
  std::map<std::string, double> rates;
  for (std::size_t step = 0; plan.overridden && step < plan.steps.size(); ++step)
    if (const runtime::Tally tally = chains->tally(step); tally.proposals > 0)
      rates[namesOf(program, plan.steps[step].unknowns)] =
          static_cast<double>(tally.accepted) / static_cast<double>(tally.proposals);
  return rates;
}

JointDraws Sampling::jointDraws() const {
  JointDraws draws{.chains = chains->jointDraws()};
  const ir::Array *array = nullptr;
  for (const Cell cell : model.joint) {
    if (!array || cell < array->base || cell >= array->base + array->size())
      draws.variables.push_back({(array = &program.arrayOf(cell))->name});
    draws.variables.back().offsets.push_back(cell - array->base);
  }
  // A model with no parameters still has as many draws, all empty.
  if (model.joint.empty())
    draws.chains.assign(chains->size(), std::vector<std::vector<double>>(chains->length()));
  return draws;
}

} // namespace lacewing
