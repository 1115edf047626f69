#include "compiler/driver/Verdict.h"

#include "compiler/scrutiny/Labels.h"
#include "compiler/scrutiny/Ridges.h"
#include "compiler/scrutiny/Symptoms.h"

#include <fmt/core.h>

#include <cmath>

namespace lacewing {
namespace {

using Ending = runtime::Assessment::Ending;

/// Fewer draws a chain show no pattern that can be believed.
constexpr std::int64_t kFewestToDiagnose = 100;

std::optional<Fault> readGauges(const Sample &sample, std::span<const Gauge> gauges) {
  const auto total = static_cast<double>(sample.chains.length() * std::ssize(sample.chains));
  for (std::size_t k = sample.cells.size() + 1; const Gauge &gauge : gauges) {
    double count = 0;
    for (const std::span<const double> draws : sample.chains.draws(k++))
      count += static_cast<double>(std::ranges::count_if(draws, [](double x) { return x > 0; }));
    if (count > gauge.tolerance * total)
      return Fault{fmt::format("{} in {:.3g}% of the draws", gauge.fault.cause,
                               std::round(1000 * count / total) / 10),
                   gauge.fault.advice};
  }
  return std::nullopt;
}

/// Priors that tell the components apart may still leave the other labelling some mass. That is a
/// fault if the chains do not go there.
std::optional<Fault> findOtherLabelling(const Sample &sample, bool converged) {
  constexpr double kNegligible = 4.5;
  constexpr double kFarInSd = 5;
  const std::span<const runtime::Summary> summaries = sample.assessment.summaries;
  for (std::size_t chain = 0; chain < std::min<std::size_t>(sample.chains.size(), 2); ++chain) {
    const std::optional<Relabelling> found =
        findRelabelling(sample.dependence, sample.cells.first(sample.monitored),
                        sample.chains.cells(chain), kNegligible);
    for (std::size_t k = 0; found && k < sample.monitored; ++k)
      if (const double value = found->monitors[k];
          !std::isnan(value) &&
          (converged ? std::abs(found->logRatio) < 1e-3 ||
                           std::abs(value - summaries[k].mean) > kFarInSd * summaries[k].sd
                     : summaries[k].rhat > 1.1))
        return found->fault(sample.dependence.program);
  }
  return std::nullopt;
}

std::optional<Fault> diagnose(const Sample &sample, const Circumstances &circumstances,
                              bool converged) {
  if (sample.chains.length() == 0 || (!converged && sample.chains.length() < kFewestToDiagnose))
    return std::nullopt;
  const std::vector<std::function<std::optional<Fault>()>> checks{
      [&] { return findDrift(sample, converged); },
      [&] { return findOtherLabelling(sample, converged); },
      [&] { return findRidge(sample, converged); },
      [&] { return findUnvisited(sample, circumstances.farPlaces, converged); },
      [&] { return converged ? findSaturation(sample) : findSeparateModes(sample); },
      [&] { return converged ? std::nullopt : findFunnel(sample); },
      [&] { return converged ? std::nullopt : findSlowRidge(sample); }};
  for (const auto &check : checks)
    if (std::optional<Fault> fault = check())
      return fault;
  return std::nullopt;
}

std::string adviceForSlowChains(const Sample &sample) {
  if (sample.assessment.ending == Ending::FixedLength)
    return "ask for more draws, or leave out --draws";
  if (sample.assessment.ending == Ending::Stopped)
    return "the run was cut short";
  return "it cannot converge within the cap on iterations, so check that the data and priors "
         "identify it, or raise the cap with --ess";
}

std::optional<Fault> findFaultOfMoves(const runtime::Tally &tally, const std::string &stuck) {
  if (!stuck.empty())
    return Fault{
        fmt::format("the conditional distribution of {} was improper or undefined in {} steps",
                    stuck, tally.failures),
        "check that the priors are proper, and that the data identify it"};
  if (!runtime::Assessment{.tally = tally}.diverging())
    return std::nullopt;
  return Fault{
      fmt::format("{} of {} trajectories diverged, so part of the posterior may be missing",
                  tally.divergences, tally.trajectories),
      "let lacewing choose the samplers, or use less vague priors"};
}

/// What the diagnostics themselves say is wrong, if anything.
std::optional<Fault> findSymptom(const Sample &sample, const std::string &stuck) {
  const runtime::Assessment &assessment = sample.assessment;
  const runtime::Summary &worst = assessment.summaries[assessment.worst];
  const bool cutShort = assessment.ending == Ending::Stopped && assessment.shortfall > 1;
  if (std::optional<Fault> fault = findFaultOfMoves(assessment.tally, stuck); fault && !cutShort) {
    if (stuck.empty())
      fault->advice += ", starting with " + sample.nameOf(assessment.worst);
    return fault;
  }
  if (assessment.shortfall > 1)
    return Fault{fmt::format("{} has R-hat {:.3f} and ESS {:.0f}", sample.nameOf(assessment.worst),
                             worst.rhat, std::fmin(worst.essBulk, worst.essTail)),
                 adviceForSlowChains(sample)};
  const auto isUndefined = [](const runtime::Summary &summary) {
    return std::isnan(summary.essBulk) && std::isnan(summary.essTail);
  };
  if (assessment.ending != Ending::Converged &&
      std::ranges::all_of(std::span(assessment.summaries).first(sample.monitored), isUndefined))
    return Fault{"there are too few draws to judge it", adviceForSlowChains(sample)};
  return std::nullopt;
}

Verdict trust(std::span<const runtime::Summary> monitors, const runtime::Tally &tally) {
  double ess = NAN;
  double rhat = NAN;
  std::size_t skipped = 0;
  for (const runtime::Summary &summary : monitors) {
    ess = std::fmin(ess, std::fmin(summary.essBulk, summary.essTail));
    rhat = std::fmax(rhat, summary.rhat);
    skipped += std::isnan(summary.essBulk) || std::isnan(summary.essTail) ? 1 : 0;
  }
  std::string text =
      std::isnan(ess)
          ? "Nothing that is monitored varies"
          : fmt::format("Converged: R-hat at most {:.3f}, ESS at least {:.0f}", rhat, ess);
  if (skipped > 0 && !std::isnan(ess))
    text +=
        fmt::format("; a diagnostic is undefined for {} constant, discrete or non-finite value{}",
                    skipped, skipped == 1 ? "" : "s");
  if (tally.divergences > 0)
    text += fmt::format("; {} of {} trajectories diverged", tally.divergences, tally.trajectories);
  return {true, text + "."};
}

} // namespace

Verdict distrust(const Fault &fault) {
  return {false, fmt::format("Do not trust this fit: {}; {}.", fault.cause, fault.advice)};
}

Verdict judgeChains(const Sample &sample, const Circumstances &circumstances) {
  if (circumstances.foreseen)
    return distrust(*circumstances.foreseen);
  if (const std::optional<Fault> fault = readGauges(sample, circumstances.gauges))
    return distrust(*fault);
  const std::optional<Fault> symptom = findSymptom(sample, circumstances.stuck);
  std::optional<Fault> fault = diagnose(sample, circumstances, !symptom);
  if (fault && symptom)
    fault->cause += " (" + symptom->cause + ")";
  if (!fault)
    fault = symptom;
  return fault ? distrust(*fault)
               : trust(std::span(sample.assessment.summaries).first(sample.monitored),
                       sample.assessment.tally);
}

Verdict judgeMoves(const runtime::Tally &tally, const std::string &stuck,
                   std::span<const runtime::Summary> monitors) {
  const std::optional<Fault> fault = findFaultOfMoves(tally, stuck);
  return fault ? distrust(*fault) : trust(monitors, tally);
}

} // namespace lacewing
