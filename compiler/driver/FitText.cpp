#include "compiler/driver/FitText.h"

#include <fmt/core.h>

#include <algorithm>

namespace lacewing {
namespace {

/// The variables with several observations that are all 0, or all 1.
std::vector<std::string> findConstantResponses(const DrawnCriteria &criteria) {
  std::map<std::string, std::vector<double>> values;
  for (std::size_t k = 0; k < criteria.values.size(); ++k)
    values[criteria.observations[k].substr(0, criteria.observations[k].find('['))].push_back(
        criteria.values[k]);
  std::vector<std::string> names;
  for (const auto &[name, own] : values)
    if (own.size() > 2 && (own[0] == 0 || own[0] == 1) &&
        std::ranges::count(own, own[0]) == std::ssize(own))
      names.push_back(name);
  return names;
}

} // namespace

std::string printable(std::string_view text) {
  std::string shown = validUtf8(text);
  std::ranges::replace_if(shown, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  return shown;
}

Fit::Codings findCodings(const ir::Program &program, const Dataset &data) {
  Fit::Codings codings;
  for (const auto &[name, array] : data.arrays)
    if (!array.labels.empty() && program.findArray(name))
      codings[name] = array.labels;
  return codings;
}

std::string describeCodings(const Fit::Codings &codings) {
  constexpr std::size_t kMostShown = 12;
  std::string text;
  for (const auto &[name, labels] : codings) {
    text += fmt::format("note: `{}` is coded ", name);
    for (std::size_t k = 0; k < std::min(labels.size(), kMostShown); ++k)
      text += fmt::format("{}{} = {}", k > 0 ? ", " : "", k + 1, printable(labels[k]));
    text +=
        labels.size() > kMostShown ? fmt::format(", and so on up to {}\n", labels.size()) : "\n";
  }
  return text;
}

std::string describeSummaries(const Fit &fit) {
  std::vector<runtime::NamedSummary> rows = fit.summaries;
  for (std::size_t k = 0; k < rows.size(); ++k)
    rows[k].name =
        printable(fit.labels[k].empty() ? rows[k].name : rows[k].name + " " + fit.labels[k]);
  return rows.empty() ? "" : runtime::formatTable(rows, fit.method == Method::Mcmc) + "\n";
}

std::string describeOutcome(const Fit &fit) {
  std::string text = fit.criteria ? describeCriteria(*fit.criteria) : "";
  for (const auto &[names, rate] : fit.acceptance)
    text += fmt::format("Acceptance rate of {}: {:.3f}\n", printable(names), rate);
  if (fit.method == Method::Inla)
    text += fmt::format("{}INLA, seed {}\n", fit.inla.text(), fit.seed);
  else if (!fit.summaries.empty())
    text += fmt::format("MCMC: {} chains of {} draws{}{}, seed {}\n", fit.draws.size(), fit.length,
                        fit.thin > 1 ? fmt::format(", thinned by {}", fit.thin) : "",
                        fit.invalidProposals > 0
                            ? fmt::format(", {} invalid proposals rejected", fit.invalidProposals)
                            : "",
                        fit.seed);
  return text + printable(fit.verdict.text) + "\n";
}

std::vector<std::string> cautionsOn(const DrawnCriteria &criteria) {
  std::vector<std::string> cautions;
  const double most = std::clamp(1 - 1 / std::log10(static_cast<double>(criteria.draws)), 0.0, 0.7);
  const auto shapeOf = [](const runtime::Prediction &own) { return std::fmax(own.paretoShape, 0); };
  if (const auto count = std::ranges::count_if(
          criteria.predictions, [&](double k) { return k > most; }, shapeOf)) {
    const auto worst = std::ranges::max_element(criteria.predictions, {}, shapeOf);
    cautions.push_back(fmt::format("Pareto k is over {:.2f} for {} of {} observations ({:.2f} for "
                                   "{}), so LOO and WAIC may be too optimistic",
                                   most, count, criteria.predictions.size(), worst->paretoShape,
                                   criteria.observations[worst - criteria.predictions.begin()]));
  }
  for (const std::string &name : findConstantResponses(criteria))
    cautions.push_back(fmt::format("`{}` has one value throughout; if that is the zeros or ones "
                                   "trick, all the figures hold its constant",
                                   name));
  if (!criteria.conditionalOn.empty())
    cautions.push_back(fmt::format(
        "LOO and WAIC are given the latent `{}`, and too optimistic where one observation fixes it",
        criteria.conditionalOn));
  if (!criteria.marginalFault.empty())
    cautions.push_back("No marginal likelihood, as " + criteria.marginalFault);
  std::ranges::transform(cautions, cautions.begin(), printable);
  return cautions;
}

std::string describeCriteria(const DrawnCriteria &criteria) {
  using runtime::Prediction;
  const auto total = [&](double Prediction::*part) {
    return runtime::totalOf(criteria.predictions, part);
  };
  const double fitted = total(&Prediction::fitted).value;
  const runtime::Estimate loo = total(&Prediction::loo), waic = total(&Prediction::waic);
  std::string text = fmt::format("Mean deviance {:.2f}; ", criteria.meanDeviance);
  if (!std::isnan(criteria.pD))
    text += fmt::format("DIC {:.2f} (plug-in pD {:.2f}); ", criteria.meanDeviance + criteria.pD,
                        criteria.pD);
  text += fmt::format("DIC {:.2f} (half-variance pV {:.2f})\n", criteria.meanDeviance + criteria.pV,
                      criteria.pV);
  text += fmt::format(
      "WAIC {:.2f} (se {:.2f}, p_waic {:.2f}); elpd_loo {:.2f} (se {:.2f}, p_loo {:.2f})\n",
      -2 * waic.value, 2 * waic.error, fitted - waic.value, loo.value, loo.error,
      fitted - loo.value);
  if (criteria.marginalFault.empty())
    text +=
        fmt::format("Log marginal likelihood {:.3f} ({})\n", criteria.logMarginalLikelihood,
                    std::isnan(criteria.marginalError)
                        ? "by INLA"
                        : fmt::format("by bridge sampling, error {:.3f}", criteria.marginalError));
  for (const std::string &caution : cautionsOn(criteria))
    text += caution + "\n";
  return text;
}

} // namespace lacewing
