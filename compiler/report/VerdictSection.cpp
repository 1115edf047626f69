#include "compiler/report/Html.h"
#include "compiler/report/Sections.h"

#include <algorithm>

namespace lacewing::report {
namespace {

std::string tile(std::string_view value, std::string_view meaning) {
  return fmt::format("<div><b>{}</b><span>{}</span></div>", escaped(value), escaped(meaning));
}

std::string tilesOf(const Fit &fit) {
  std::string html;
  if (fit.method == Method::Inla) {
    html = tile("INLA", "an approximation");
    if (!std::isnan(fit.inla.fit.error))
      html += tile(fmt::format("{:.3f} sd", fit.inla.fit.error),
                   fmt::format("estimated error; the limit is {}", runtime::kMostInlaError));
  } else {
    double rhat = NAN, ess = NAN;
    for (const auto &[name, summary] : fit.summaries) {
      rhat = std::fmax(rhat, summary.rhat);
      ess = std::fmin(ess, std::fmin(summary.essBulk, summary.essTail));
    }
    html = tile("MCMC", fmt::format("{} × {} draws{}", fit.draws.size(), withCommas(fit.length),
                                    fit.thin > 1 ? fmt::format(", thinned by {}", fit.thin) : ""));
    if (!std::isnan(rhat))
      html += tile(fmt::format("{:.3f}", rhat), "largest R-hat");
    if (std::isfinite(ess))
      html += tile(withCommas(std::llround(ess)), "smallest ESS");
  }
  double seconds = 0;
  for (const auto &[stage, time] : fit.seconds)
    seconds += time;
  return block("tiles", html + tile(fmt::format("{:.{}f} s", seconds, seconds < 10 ? 2 : 0),
                                    fmt::format("with seed {}", fit.seed)));
}

std::vector<std::string> adviceOnMixing(const Fit &fit) {
  std::vector<std::string> advice;
  std::string names;
  double rhat = 0;
  for (const std::size_t k : worstOf(fit, 3))
    if (const auto &[name, summary] = fit.summaries[k]; shortfallOf(summary) > 1) {
      names += fmt::format("{}`{}`", names.empty() ? "" : ", ", name);
      rhat = std::fmax(rhat, summary.rhat);
    }
  if (!names.empty())
    advice.push_back(
        fmt::format("Look at the traces of {}, which come first in the plots.", names));
  advice.emplace_back("If the chains overlap but move slowly, draw more: `lacewing resume DIR "
                      "--ess 1000` goes on from where they are.");
  if (rhat > 1.1)
    advice.emplace_back(
        "If they stay apart or drift, more draws will not help. Look for parameters that the data "
        "cannot tell apart, labels of a mixture that can swap, or a prior too vague for the data.");
  return advice;
}

std::vector<std::string> adviceOn(const Fit &fit) {
  if (fit.method == Method::Inla)
    return {"Fit the model again with `--method mcmc`, which makes no approximation.",
            "Give both folders to `lacewing report` to see where the two differ."};
  if (fit.status != Fit::Status::Finished)
    return {"The run did not finish. `lacewing resume DIR` goes on with it."};
  const auto mentions = [&](const char *word) {
    return fit.verdict.text.find(word) != std::string::npos;
  };
  if (mentions("diverged"))
    return {"More draws will not cure this. Look in the plots of pairs for a funnel or a sharp "
            "edge, where the sampler cannot follow.",
            "Give scales and variances priors that rule out absurd values, and standardise "
            "covariates."};
  if (mentions("improper") || mentions("vague"))
    return {"Give the parameter that is named a proper prior that rules out absurd values, and "
            "check that some data inform it."};
  if (mentions("R-hat") || mentions("too few"))
    return adviceOnMixing(fit);
  return {
      "More draws will not cure this. Change the model as the line above says, and fit it again."};
}

} // namespace

std::string verdictSection(const Fit &fit) {
  constexpr std::string_view kDistrust = "Do not trust this fit";
  const bool trusted = fit.verdict.trusted;
  std::string reason = fit.verdict.text;
  if (reason.starts_with(std::string(kDistrust) + ": "))
    reason.erase(0, kDistrust.size() + 2);
  std::string html =
      fmt::format("<h3>{}</h3>", trusted ? "This fit passed its diagnostics" : kDistrust) +
      paragraph(reason, "reason");
  if (!trusted) {
    html += "<h4>What to do</h4><ul>";
    for (const std::string &step : adviceOn(fit))
      html += "<li>" + prose(step) + "</li>";
    html += "</ul>";
  }
  return block(trusted ? "verdict good" : "verdict bad", html + tilesOf(fit));
}

} // namespace lacewing::report
