#include "compiler/report/Subject.h"

#include "compiler/report/Html.h"
#include "runtime/mcmc/Convergence.h"

#include <algorithm>
#include <cassert>
#include <numeric>
#include <set>
#include <unordered_map>

namespace lacewing::report {
namespace {

constexpr std::size_t kMostFeatured = 12;
constexpr std::size_t kWorstFeatured = 4;
constexpr std::size_t kMostCompared = 24;
/// With fewer effective draws, R-hat and the ESS are themselves unreliable.
constexpr double kLeastEss = 400;

/// Fills `chosen` up to `most` with the first that qualifies of each variable, then the second, ...
void takeInTurn(const Fit &fit, std::set<std::size_t> &chosen, std::size_t most,
                const std::function<bool(std::size_t)> &qualifies) {
  std::vector<std::vector<std::size_t>> variables = groupByVariable(fit);
  for (std::vector<std::size_t> &elements : variables)
    std::erase_if(elements, std::not_fn(qualifies));
  for (std::size_t turn = 0; turn < most; ++turn)
    for (const std::vector<std::size_t> &elements : variables)
      // Many elements of a long vector would say little that its interval plot does not.
      if (chosen.size() < most && turn < elements.size() && (turn < 2 || elements.size() <= most))
        chosen.insert(elements[turn]);
}

std::vector<std::size_t> chooseFeatured(const Fit &fit) {
  const auto varies = [&](std::size_t k) { return fit.summaries[k].summary.sd != 0; };
  std::vector<std::size_t> worst = worstOf(fit, fit.method == Method::Mcmc ? kWorstFeatured : 0);
  std::erase_if(worst, std::not_fn(varies));
  std::set<std::size_t> chosen(worst.begin(), worst.end());
  takeInTurn(fit, chosen, kMostFeatured, [&](std::size_t k) {
    return varies(k) &&
           (fit.method == Method::Mcmc ||
            (k < fit.inla.fit.marginals.size() && !fit.inla.fit.marginals[k].density.empty()));
  });
  std::vector<std::size_t> featured(chosen.begin(), chosen.end());
  std::ranges::stable_sort(featured, std::greater(), [&](std::size_t k) {
    return std::max(shortfallOf(fit.summaries[k].summary), 1.0);
  });
  return featured;
}

} // namespace

Subject::Subject(std::span<const Fit> fits) {
  for (const Fit &fit : fits) {
    const Fit *&place = fit.method == Method::Inla ? inla : mcmc;
    assert(!place && "a report takes one fit of each method");
    place = &fit;
  }
  featured = chooseFeatured(main());
  if (!mcmc || !inla)
    return;
  std::unordered_map<std::string_view, std::size_t> inInla;
  for (std::size_t k = 0; k < inla->summaries.size(); ++k)
    inInla[inla->summaries[k].name] = k;
  for (std::size_t k = 0; k < mcmc->summaries.size(); ++k)
    if (const auto found = inInla.find(mcmc->summaries[k].name); found != inInla.end())
      shared.push_back({k, found->second});
  std::set<std::size_t> chosen;
  takeInTurn(*mcmc, chosen, kMostCompared, [&](std::size_t k) {
    const auto found = inInla.find(mcmc->summaries[k].name);
    return found != inInla.end() && !inla->inla.fit.marginals.at(found->second).density.empty();
  });
  for (const std::size_t k : chosen)
    compared.push_back({k, inInla[mcmc->summaries[k].name]});
}

std::string_view variableOf(std::string_view element) {
  return element.substr(0, element.find('['));
}

std::vector<std::vector<std::size_t>> groupByVariable(const Fit &fit) {
  std::vector<std::vector<std::size_t>> groups;
  std::unordered_map<std::string_view, std::size_t> places;
  for (std::size_t k = 0; k < fit.summaries.size(); ++k) {
    const std::size_t place =
        places.try_emplace(variableOf(fit.summaries[k].name), groups.size()).first->second;
    groups.resize(places.size());
    groups[place].push_back(k);
  }
  return groups;
}

double shortfallOf(const runtime::Summary &summary) {
  return std::fmax(std::fmax((summary.rhat - 1) / (runtime::kMostRhat - 1), 0),
                   kLeastEss / std::fmin(summary.essBulk, summary.essTail));
}

std::vector<std::size_t> worstOf(const Fit &fit, std::size_t most) {
  std::vector<std::size_t> order(fit.summaries.size());
  std::iota(order.begin(), order.end(), 0);
  most = std::min(most, order.size());
  std::ranges::partial_sort(order, order.begin() + most, {}, [&](std::size_t k) {
    return std::pair(-shortfallOf(fit.summaries[k].summary), k);
  });
  order.resize(most);
  return order;
}

std::string titleOf(const Fit &fit, std::size_t summary) {
  return variableName(fit.summaries[summary].name, fit.labels[summary]);
}

runtime::Series seriesOf(const Fit &fit, std::size_t summary) {
  runtime::Series series{fit.summaries[summary].name};
  for (const std::vector<std::vector<double>> &chain : fit.draws)
    if (summary < chain.size() && !chain[summary].empty())
      series.chains.push_back(chain[summary]);
  return series;
}

std::vector<std::size_t> evenlySpread(std::size_t count, std::size_t most) {
  std::vector<std::size_t> picks(std::min(count, most));
  for (std::size_t k = 1; k < picks.size(); ++k)
    picks[k] = k * (count - 1) / (picks.size() - 1);
  return picks;
}

} // namespace lacewing::report
