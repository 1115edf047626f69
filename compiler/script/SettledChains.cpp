#include "compiler/script/SettledChains.h"

#include "compiler/driver/Verdict.h"

#include <cmath>

namespace lacewing::script {
namespace {

FitOptions settlingOptions(FitOptions options) {
  // One or two chains would seldom show that they had not converged.
  constexpr int kFewestChains = 4;
  options.chains = std::max(options.chains, kFewestChains);
  options.ess = kEssOfFixedRun;
  options.plan.method = Method::Mcmc;
  options.keepJoint = true;
  return options;
}

std::string_view samplerName(SamplerKind kind) {
  for (const auto &[name, named] : samplerNames())
    if (named == kind)
      return name;
  return kind == SamplerKind::Exchange ? "exchange" : "states";
}

} // namespace

SettledChains::SettledChains(const Study &study, const FitOptions &options,
                             const runtime::Watch &watch)
    : fitter(compileFor(study, options, seen), settlingOptions(options), seen),
      chainCount(options.chains) {
  fitter.run(watch);
  settling = fitter.verdict();
  const runtime::Chains &chains = fitter.current().chains.value();
  settledThin = chains.thin;
  const auto iterations = static_cast<double>(chains.length() * chains.thin * std::ssize(chains));
  for (const runtime::Summary &summary : fitter.current().assessment.summaries) {
    correlationTime = std::fmax(correlationTime, iterations / summary.essBulk);
    timeInTails = std::fmax(timeInTails, iterations / summary.essTail);
  }
  fitter.keepChains(chainCount);

  // What was simulated for the monitors comes last. It is simulated again with its parents and
  // children, so that they agree.
  parameters.variables = fitter.jointDraws().variables;
  for (auto &[name, offsets] : parameters.variables) {
    const auto roles = fitter.program().rolesOf(*fitter.program().findArray(name));
    std::erase_if(offsets, [&](std::int64_t k) { return roles[k] != ir::Role::Parameter; });
  }
}

std::int64_t SettledChains::spacingFor(std::int64_t asked, std::int64_t count) const {
  if (!settling.trusted)
    return std::max(asked, settledThin);
  // That many correlation times apart, the draws of an autoregression have a correlation under
  // 0.05.
  constexpr double kIndependent = 1.5;
  // With a margin for the error in both estimates of the ESS.
  const double share = 2.5 * kEssOfFixedRun / static_cast<double>(count * chainCount);
  const double useful = std::min(static_cast<double>(asked), kIndependent * correlationTime);
  const double needed = std::min(share, kIndependent) * std::max(correlationTime, timeInTails);
  return static_cast<std::int64_t>(std::ceil(std::max(useful, needed)));
}

JointDraws SettledChains::draw(std::int64_t count, std::int64_t spacing,
                               const runtime::Watch &watch) {
  constexpr std::int64_t kValuesInBatch = 1 << 18;
  const runtime::ChainModel &model = fitter.current().model;
  const std::int64_t width = chainCount * (std::ssize(model.joint) + std::ssize(model.recorded));
  return fitter.drawAfresh(std::min(count, kValuesInBatch / width + 1), spacing, watch);
}

Verdict SettledChains::verdict() const {
  if (!settling.trusted)
    return settling;
  return judgeMoves(tally(), fitter.current().stuckUnknowns(), {});
}

runtime::Tally SettledChains::tally() const {
  const Sampling &sampling = fitter.current();
  runtime::Tally total;
  for (std::size_t step = 0; step < sampling.model.samplers.size(); ++step)
    total += sampling.chains.value().tally(step);
  return total;
}

std::string SettledChains::listSamplers() const {
  const ir::Program &program = fitter.program();
  std::string text;
  std::set<int> listed;
  for (int number = 0; const Step &step : fitter.current().plan.steps) {
    ++number;
    const auto list = [&](const UnknownSet &unknowns, std::string_view sampler) {
      for (const int unknown : unknowns)
        if (listed.insert(unknown).second)
          for (const ir::Cell cell : program.unknowns[unknown].members.cells)
            text += fmt::format("{}\tlacewing::{}\t{}\n", number, sampler, program.cellName(cell));
    };
    list(step.summation.unknowns, "summed");
    list(step.unknowns, samplerName(step.kind));
  }
  return text;
}

} // namespace lacewing::script
