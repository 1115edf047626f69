#include "compiler/driver/Verdict.h"

#include <fmt/core.h>

#include <cmath>

namespace lacewing {
namespace {

using Ending = runtime::Assessment::Ending;

std::string_view adviceFor(Ending ending) {
  switch (ending) {
  case Ending::FixedLength:
    return "ask for more draws, or leave out --draws";
  case Ending::Stopped:
    return "the run was cut short";
  default:
    return "the cap on iterations was reached, so check that the data and priors identify it";
  }
}

} // namespace

Verdict distrust(const std::string &why) { return {false, "Do not trust this fit: " + why + "."}; }

Verdict judgeChains(const runtime::Assessment &assessment, const runtime::StoppingRule &rule,
                    std::span<const std::string> names, const std::string &stuck) {
  const runtime::Tally &tally = assessment.tally;
  if (!stuck.empty())
    return distrust(
        fmt::format("the conditional distribution of {} was improper or undefined in {} steps",
                    stuck, tally.failures));
  if (assessment.diverging())
    return distrust(
        fmt::format("{} of {} trajectories diverged, so part of the posterior may be missing",
                    tally.divergences, tally.trajectories));
  if (assessment.shortfall > 1) {
    const runtime::Summary &worst = assessment.summaries[assessment.worst];
    return distrust(fmt::format("{} has R-hat {:.3f} and ESS {:.0f}; {}", names[assessment.worst],
                                worst.rhat, std::fmin(worst.essBulk, worst.essTail),
                                adviceFor(assessment.ending)));
  }
  double ess = NAN;
  double rhat = NAN;
  std::size_t skipped = 0;
  for (const runtime::Summary &summary : std::span(assessment.summaries).first(rule.monitored)) {
    ess = std::fmin(ess, std::fmin(summary.essBulk, summary.essTail));
    rhat = std::fmax(rhat, summary.rhat);
    skipped += std::isnan(summary.essBulk) || std::isnan(summary.essTail) ? 1 : 0;
  }
  if (std::isnan(ess) && assessment.ending != Ending::Converged)
    return distrust(
        fmt::format("there are too few draws to judge it; {}", adviceFor(assessment.ending)));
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

Verdict judgeFarMass(std::string_view name, double value) {
  return distrust(fmt::format("the posterior has mass as far out as {} = {:.3g}, where the chains "
                              "seldom go; check whether so vague a prior is meant",
                              name, value));
}

} // namespace lacewing
