#include "compiler/analysis/Summation.h"

#include "compiler/analysis/LatentCounts.h"
#include "compiler/analysis/StateTables.h"
#include "compiler/analysis/Sufficiency.h"
#include "compiler/analysis/Terms.h"
#include "compiler/analysis/Totals.h"

#include <fmt/core.h>

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;

std::optional<Declined> findStochasticIndex(const Dependence &dependence, const UnknownSet &group) {
  for (const int index : dependence.densitiesOf(group)) {
    const Density &density = dependence.program.densities[index];
    for (const Expr &access : loadsOf(density.roots()))
      if (const auto &[direct, indirect] = dependence.sources(access);
          access->candidates && (overlap(direct, group) || overlap(indirect, group)))
        return Declined{dependence.describe(density) + " picks it with a stochastic index"};
  }
  return std::nullopt;
}

} // namespace

std::vector<Density> Summation::densitiesOf(const Dependence &dependence,
                                            const UnknownSet &others) const {
  std::vector<Density> found;
  for (const int index : dependence.densitiesOf(others))
    if (const Density &density = dependence.program.densities[index];
        !dependence.involves(density.roots(), unknowns))
      found.push_back(density);
  std::ranges::copy_if(rest, std::back_inserter(found), [&](const Density &density) {
    return dependence.involves(density.roots(), others);
  });
  return found;
}

void Summation::addWeight(int origin, std::int64_t count, const Expr &entry, const Expr &value) {
  Terms terms = termsInUnknowns(value);
  std::erase_if(terms, [&](const Term &term) {
    for (std::int64_t k = 0; term.statistic.is(1) && k < count; ++k)
      sum.known[entry.wholeAt(k)] += term.coefficient.at(k);
    return term.statistic.is(1);
  });
  if (terms.empty())
    return;
  Weight weight{origin, count, entry};
  if (const auto firsts = mergeAlike(terms, {entry}, count))
    weight = {origin, std::ssize(*firsts), gathering(*firsts)(entry)};
  weight.value = sumOf(terms);
  // In the order of the entries, a plate with one instance for each writes whole vectors.
  if (!groupBy({weight.entry}, weight.count, weight.count - 1)) {
    std::vector<std::int32_t> order = instancesWhere(weight.count, [](int) { return true; });
    std::ranges::sort(order, {}, [&](std::int32_t k) { return weight.entry.at(k); });
    Rewriter gather = gathering(order);
    weight = {origin, weight.count, gather(weight.entry), gather(weight.value)};
  }
  weights.push_back(std::move(weight));
}

Summation findSummation(const Dependence &dependence, const UnknownSet &candidates) {
  Summation summation;
  const auto settle = [&](const UnknownSet &group,
                          const std::variant<Summation::Group, Declined> &outcome) {
    if (const auto *summed = std::get_if<Summation::Group>(&outcome)) {
      summation.groups.push_back(*summed);
      summation.unknowns.insert(group.begin(), group.end());
      return;
    }
    for (const int unknown : group)
      summation.declined.emplace(unknown, std::get<Declined>(outcome));
  };
  // The counts' tables come first.
  std::vector<runtime::CountSeries::Count> counts;
  std::vector<UnknownSet> others;
  for (UnknownSet open = candidates; !open.empty();) {
    const UnknownSet group = dependence.connectedTo({*open.begin()}, open);
    std::erase_if(open, [&](int unknown) { return group.contains(unknown); });
    if (const std::optional<Declined> obstacle = findStochasticIndex(dependence, group))
      settle(group, *obstacle);
    else if (addLatentCounts(dependence, group, counts, summation))
      settle(group,
             Summation::Group{group, "as a series over each count, until the rest is negligible"});
    else
      others.push_back(group);
  }
  summation.sum.counts = runtime::CountSeries(std::move(counts));
  for (const UnknownSet &group : others)
    settle(group, addStateTables(dependence, group, summation));

  Program rest{.densities = std::move(summation.rest)};
  reduceToSufficientStatistics(rest);
  summation.rest = std::move(rest.densities);
  return summation;
}

Summation summationAround(const Dependence &dependence, const UnknownSet &others) {
  const FixedTotals totals = findFixedTotals(dependence);
  UnknownSet discrete;
  for (int unknown = 0; unknown < std::ssize(dependence.program.unknowns); ++unknown)
    if (dependence.program.unknowns[unknown].space == Space::Whole &&
        !totals.unknowns.contains(unknown) && !dependence.isUndirected(unknown))
      discrete.insert(unknown);
  UnknownSet linked = dependence.connectedTo(others, discrete);
  std::erase_if(linked, [&](int unknown) { return others.contains(unknown); });
  return findSummation(dependence, linked);
}

} // namespace lacewing
