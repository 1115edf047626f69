#include "compiler/driver/Sampling.h"

#include "compiler/codegen/Assemble.h"
#include "compiler/codegen/Derivation.h"
#include "compiler/driver/Monitors.h"
#include "compiler/driver/Verdict.h"
#include "compiler/plan/Explain.h"
#include "runtime/mcmc/Archive.h"
#include "runtime/mcmc/WhitenedHmc.h"

namespace lacewing {
namespace {

using ir::Cell;

constexpr double kDefaultEss = 1000;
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
  const double allowance = iterationsAllowed(program, plan) * std::max(rule.ess, kDefaultEss);
  rule.mostIterations = rule.warmup + static_cast<std::int64_t>(allowance) * options.thin;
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
  std::vector<Cell> cells = ir::instancesWhere(
      program.cellCount(), [&](Cell cell) { return program.roles[cell] == ir::Role::Parameter; });
  std::ranges::copy_if(analysed.monitored, std::back_inserter(cells),
                       [&](Cell cell) { return program.roles[cell] == ir::Role::Predictive; });
  return cells;
}

runtime::ChainModel chainModel(Workshop &workshop, const Plan &plan, const Analysed &analysed,
                               const FitOptions &options) {
  std::vector<Cell> recorded = recordedCells(analysed);
  runtime::ChainModel model =
      assembleChain(workshop, plan, cellsToStore(workshop.program, recorded),
                    options.keepJoint ? jointCells(analysed) : std::vector<Cell>());
  recorded.push_back(model.recorded.back()); // the log density
  if (recorded != model.recorded) {
    model.derivation = buildDerivation(workshop, recorded, model.recorded);
    model.recorded = std::move(recorded);
  }
  return model;
}

} // namespace

Sampling::Sampling(const Analysed &analysed, const FitOptions &wishes, Plan chosen,
                   ir::Backend &backend)
    : plan(std::move(chosen)), workshop(analysed.dependence, backend),
      model(chainModel(workshop, plan, analysed, wishes)),
      rule(stoppingRule(analysed, wishes, plan, 0)), analysis(analysed), program(workshop.program),
      options(wishes) {}

void Sampling::start(std::vector<runtime::State> states, const runtime::Watch &watch,
                     const runtime::Pauses &pauses) {
  chains.emplace(model, std::move(states), options.threads, watch, pauses).thin = options.thin;
}

void Sampling::extend() {
  rule = stoppingRule(analysis, options, plan, ++extensions);
  progress = progressAfter(*chains);
}

void Sampling::transfer(runtime::Archive &archive) {
  archive(extensions, progress);
  chains->transfer(archive, program.values, workshop.memorySize());
  if (archive.loading)
    rule = stoppingRule(analysis, options, plan, extensions);
}

Verdict Sampling::judge(std::span<const std::vector<double>> farStates) const {
  const std::span<const Cell> recorded = std::span(model.recorded).first(model.recorded.size() - 1);
  std::vector<std::string> names;
  for (const Cell cell : recorded)
    names.push_back(program.cellName(cell));
  names.emplace_back("the log density");
  std::string stuck;
  for (std::size_t step = 0; step < plan.steps.size(); ++step)
    if (chains->tally(step).failures > 0)
      stuck = program.nameOf(program.unknowns[*plan.steps[step].unknowns.begin()]);
  Verdict verdict = judgeChains(assessment, rule, names, stuck);
  if (!verdict.trusted)
    return verdict;
  // Chains may agree only because all have left a wide, low plateau and none has come back.
  constexpr double kFarInSd = 10;
  for (const std::vector<double> &state : farStates)
    for (std::size_t k = 0; k < recorded.size(); ++k)
      if (const runtime::Summary &summary = assessment.summaries[k];
          program.roles[recorded[k]] == ir::Role::Parameter && summary.sd > 0 &&
          std::abs(state[recorded[k]] - summary.mean) > kFarInSd * summary.sd)
        verdict = judgeFarMass(names[k], state[recorded[k]]);
  return verdict;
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
