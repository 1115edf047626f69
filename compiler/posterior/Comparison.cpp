#include "compiler/posterior/Comparison.h"

#include "compiler/driver/FitText.h"
#include "compiler/posterior/Problems.h"

#include <algorithm>
#include <numeric>

namespace lacewing {
namespace {

using runtime::Estimate;
using runtime::Prediction;

std::vector<std::size_t> orderOfNames(const DrawnCriteria &criteria) {
  std::vector<std::size_t> order(criteria.observations.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](std::size_t k) -> const std::string & { return criteria.observations[k]; });
  return order;
}

/// Puts the observations of `fit` in the order of those of `first`: by name if they have the same
/// names, and otherwise as they come.
void alignWith(const Candidate &first, Candidate &fit) {
  const DrawnCriteria &wanted = first.criteria;
  DrawnCriteria &own = fit.criteria;
  const auto refuse = [&](const std::string &why) {
    Diagnostic(problem::kOtherData, {}, first.name, fit.name, why)
        .hint("the criteria are comparable only for the same responses, on the same scale")
        .raise();
  };
  if (own.values.size() != wanted.values.size())
    refuse(
        fmt::format("they have {} and {} observations", wanted.values.size(), own.values.size()));
  const std::vector<std::size_t> from = orderOfNames(own), to = orderOfNames(wanted);
  if (std::ranges::equal(from, to, [&](std::size_t a, std::size_t b) {
        return own.observations[a] == wanted.observations[b];
      })) {
    const DrawnCriteria before = own;
    for (std::size_t k = 0; k < from.size(); ++k) {
      own.observations[to[k]] = before.observations[from[k]];
      own.values[to[k]] = before.values[from[k]];
      own.predictions[to[k]] = before.predictions[from[k]];
    }
  }
  for (std::size_t k = 0; k < own.values.size(); ++k)
    if (const double a = wanted.values[k], b = own.values[k];
        a != b && !(std::isnan(a) && std::isnan(b)))
      refuse(fmt::format("`{}` is {} in one, and `{}` is {} in the other", wanted.observations[k],
                         a, own.observations[k], b));
  if (std::abs(own.otherData - wanted.otherData) > 1e-9 * (1 + std::abs(own.otherData)))
    refuse("their observed vectors, or their limits of censoring, differ");
}

Estimate differenceOf(const Candidate &fit, const Candidate &best, double Prediction::*part) {
  std::vector<double> terms(fit.criteria.predictions.size());
  std::ranges::transform(
      fit.criteria.predictions, best.criteria.predictions, terms.begin(),
      [&](const Prediction &a, const Prediction &b) { return a.*part - b.*part; });
  return runtime::totalOf(terms);
}

std::string figure(double value) {
  return std::isnan(value) ? "-" : fmt::format("{:.2f}", value + 0.0);
}

std::string tableOf(std::span<const Candidate> fits) {
  std::vector<std::vector<std::string>> rows{{"fit", "elpd_loo", "elpd_diff", "se_diff", "p_loo",
                                              "waic", "waic_diff", "se_diff", "dic", "dic_pv",
                                              "log_ml"}};
  for (const Candidate &fit : fits) {
    const DrawnCriteria &own = fit.criteria;
    const auto total = [&](double Prediction::*part) {
      return totalOf(own.predictions, part).value;
    };
    const Estimate loo = differenceOf(fit, fits[0], &Prediction::loo),
                   waic = differenceOf(fit, fits[0], &Prediction::waic);
    rows.push_back({printable(fit.name)});
    for (const double value :
         {total(&Prediction::loo), loo.value, loo.error,
          total(&Prediction::fitted) - total(&Prediction::loo), -2 * total(&Prediction::waic),
          -2 * waic.value, 2 * waic.error, own.meanDeviance + own.pD, own.meanDeviance + own.pV,
          own.logMarginalLikelihood})
      rows.back().push_back(figure(value));
  }
  return runtime::alignColumns(rows);
}

std::string conclusionOf(const Candidate &best, const Candidate &next) {
  // Sivula and others (2025) find that smaller differences have unreliable standard errors.
  constexpr double kSmallDifference = 4;
  const auto [difference, error] = differenceOf(next, best, &Prediction::loo);
  if (!(-difference > std::max(kSmallDifference, 2 * error)))
    return fmt::format("The data do not tell {} from {}: the difference in elpd_loo is under 4, or "
                       "under two standard errors.\n",
                       printable(best.name), printable(next.name));
  if (error < 1e-2 * -difference / std::sqrt(static_cast<double>(best.criteria.values.size())))
    return fmt::format("{} and {} differ by nearly the same at every observation, so look for a "
                       "constant in one of the densities.\n",
                       printable(best.name), printable(next.name));
  return fmt::format("{} predicts best, by {:.1f} standard errors.\n", printable(best.name),
                     -difference / error);
}

std::string cautionsOf(const Candidate &fit) {
  const DrawnCriteria &own = fit.criteria;
  std::string text;
  const auto add = [&](const std::string &caution) {
    text += printable(fmt::format("{}: {}", fit.name, caution)) + "\n";
  };
  if (!fit.verdict.trusted)
    add(fit.verdict.text);
  std::ranges::for_each(cautionsOn(own), add);
  if (own.marginalError > 0.02)
    add(fmt::format("log_ml has a Monte Carlo error of {:.2f}", own.marginalError));
  return text;
}

} // namespace

std::string compareFits(std::vector<Candidate> fits) {
  for (Candidate &fit : std::span(fits).subspan(1))
    alignWith(fits[0], fit);
  std::ranges::stable_sort(fits, std::greater(), [](const Candidate &fit) {
    return std::fmax(totalOf(fit.criteria.predictions, &Prediction::loo).value, -INFINITY);
  });
  std::string text =
      tableOf(fits) +
      "\nHigher elpd_loo and log_ml are better, and lower waic and dic. dic has the plug-in pD of\n"
      "WinBUGS, and dic_pv half the variance of the deviance, as in R2jags.\n";
  if (std::ranges::any_of(fits, [](const Candidate &fit) { return std::isnan(fit.criteria.pD); }))
    text += "With discrete parents there is no dic, and dic_pv, which is given their values, is a "
            "poor guide.\n";
  for (const Candidate &fit : fits)
    text += cautionsOf(fit);
  return fits.size() > 1 ? text + conclusionOf(fits[0], fits[1]) : text;
}

} // namespace lacewing
