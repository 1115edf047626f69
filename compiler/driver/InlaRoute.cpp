#include "compiler/driver/InlaRoute.h"

#include "compiler/codegen/InlaKernels.h"
#include "compiler/driver/Verdict.h"

#include <fmt/core.h>

namespace lacewing {
namespace {

Verdict judgeInla(const runtime::InlaFit &fit) {
  if (!(fit.error <= runtime::kMostInlaError))
    return distrust(fmt::format("INLA may be off by {:.2f} posterior sd; use --method auto or mcmc",
                                fit.error));
  std::string text =
      fmt::format("INLA passed its check: the estimated error is {:.3f} posterior sd", fit.error);
  if (fit.correction > runtime::kMostInlaError)
    text += fmt::format(", after a correction of {:.2f} sd", fit.correction);
  return {true, text + "."};
}

} // namespace

std::optional<std::vector<runtime::Summary>> fitByInla(const FitInProgress &progress,
                                                       const LatentField &field) {
  const auto &[analysed, options, watch, jit, fit, start, time] = progress;
  const bool insist = options.plan.method == Method::Inla;
  Workshop workshop(analysed.dependence, jit);
  const runtime::InlaModel model = assembleInla(workshop, field, analysed.monitored);
  jit.finish();
  time("compile");
  runtime::State state = start(workshop);
  time("start");
  auto outcome = fitInla(model, state, !insist, watch);
  time("inla");
  auto *result = std::get_if<runtime::InlaFit>(&outcome);
  if (result && (insist || result->error <= runtime::kMostInlaError)) {
    fit.method = Method::Inla;
    fit.error = result->error;
    fit.verdict = judgeInla(*result);
    return std::move(result->summaries);
  }
  const std::string why =
      watch.mustStop() ? "the run was cut short"
      : result         ? fmt::format("its estimated error is {:.2f} posterior sd", result->error)
                       : std::get<runtime::InlaFailure>(outcome).reason;
  if (!insist && !watch.mustStop()) {
    fit.notes.push_back(
        fmt::format("INLA was tried first, but {}; this fit is by exact MCMC", why));
    return std::nullopt;
  }
  fit.method = Method::Inla;
  fit.verdict = {false, fmt::format("INLA gave no result: {}.", why)};
  return std::vector<runtime::Summary>();
}

} // namespace lacewing
