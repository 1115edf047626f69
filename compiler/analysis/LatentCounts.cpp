#include "compiler/analysis/LatentCounts.h"

#include "compiler/analysis/Terms.h"

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;
using Count = runtime::CountSeries::Count;

/// Fewer values are cheaper in a table.
constexpr double kFewestValues = 12;
/// More factors could overflow their product.
constexpr std::size_t kMostFactors = 50;

/// The multiple m of each log Gamma(c + n), and of each log Gamma(c - n), by c.
struct Gammas {
  std::map<double, double> rising;
  std::map<double, double> falling;
};

/// One density, split by how it depends on the count in `cell`.
struct CountTerms {
  Expr cell;
  Expr slope;
  Density rest;
};

std::optional<CountTerms> splitByCount(const Dependence &dependence, const Density &density,
                                       const UnknownSet &group, std::map<Cell, Gammas> &gammas) {
  std::vector<Expr> accesses = loadsOf(density.roots());
  std::erase_if(accesses,
                [&](const Expr &access) { return !dependence.involves({access}, group); });
  if (accesses.size() != 1 || dependence.involves({density.domain, density.support}, group))
    return std::nullopt;
  const Expr n = accesses[0];
  for (std::int64_t k = 0; k < density.count; ++k)
    if (!gammas.contains(n[0].wholeAt(k)))
      return std::nullopt;
  // A probability that is known to be 0 or 1 makes terms that cancel only when taken together.
  if (std::ranges::any_of(nodesOf({density.value}),
                          [](const Expr &node) { return node.isData() && !node->range.finite; }))
    return std::nullopt;
  CountTerms split{n[0], 0.0, density};
  split.rest.value = 0.0;
  TermCollector collect(Contains(n), TermCollector::Products::Expand);
  for (const auto &[coefficient, statistic] : collect(density.value)) {
    if (statistic.is(1) || statistic == n) {
      (statistic == n ? split.slope : split.rest.value) = coefficient;
      continue;
    }
    if (!statistic.is(Op::LogGamma) || !coefficient.isData() || !coefficient->range.whole)
      return std::nullopt;
    Expr start;
    Expr step;
    for (const Term &part : collect(statistic[0])) {
      if (!part.coefficient.isData() || !(part.statistic.is(1) || part.statistic == n))
        return std::nullopt;
      (part.statistic == n ? step : start) = part.coefficient;
    }
    if (!step.is(1) && !step.is(-1))
      return std::nullopt;
    for (std::int64_t k = 0; k < density.count; ++k) {
      Gammas &own = gammas[n[0].wholeAt(k)];
      (step.is(1) ? own.rising : own.falling)[start.at(k)] += coefficient.at(k);
    }
  }
  return split;
}

// The log of the ratio of successive weights has the slope sum of m / (c + n). That cannot be
// positive if no partial sum of m is, in the order of c.
bool addFactors(const Gammas &gammas, Count &count) {
  const auto add = [&](double power, runtime::CountSeries::Factor factor) {
    auto &side = power > 0 ? count.above : count.below;
    side.insert(side.end(), std::min(static_cast<std::size_t>(std::abs(power)), kMostFactors + 1),
                factor);
    return side.size() <= kMostFactors;
  };
  double partial = 0;
  for (const auto &[start, power] : gammas.rising) {
    partial += power;
    if (partial > 0 || !(start + count.least > 0) || !add(power, {start + count.least, 1}))
      return false;
  }
  return std::ranges::all_of(gammas.falling, [&](const auto &entry) {
    const auto &[start, power] = entry;
    return power <= 0 && start - count.most > 0 && add(-power, {start - count.least - 1, -1});
  });
}

} // namespace

bool addLatentCounts(const Dependence &dependence, const UnknownSet &group,
                     std::vector<Count> &counts, Summation &summation) {
  const Program &program = dependence.program;
  std::map<Cell, Gammas> gammas;
  double widest = 0;
  for (const int unknown : group)
    for (const Cell cell : program.unknowns[unknown].members.cells) {
      gammas.try_emplace(cell);
      widest = std::max(widest, program.bounds.upper[cell] - program.bounds.lower[cell] + 1);
    }
  if (widest < kFewestValues)
    return false;
  std::vector<CountTerms> plates;
  for (const int density : dependence.densitiesOf(group)) {
    std::optional<CountTerms> split =
        splitByCount(dependence, program.densities[density], group, gammas);
    if (!split)
      return false;
    plates.push_back(std::move(*split));
  }
  std::vector<Count> found;
  std::map<Cell, std::size_t> entries;
  for (const auto &[cell, own] : gammas) {
    entries[cell] = counts.size() + found.size();
    found.push_back({cell, program.bounds.lower[cell], program.bounds.upper[cell]});
    if (std::isinf(found.back().least) || !addFactors(own, found.back()))
      return false;
  }

  std::ranges::move(found, std::back_inserter(counts));
  summation.sum.known.resize(counts.size());
  for (const CountTerms &plate : plates) {
    summation.rest.push_back(plate.rest);
    summation.addWeight(
        plate.rest.origin, plate.rest.count,
        tabulate(plate.rest.count,
                 [&](std::int64_t k) { return double(entries.at(plate.cell.wholeAt(k))); }),
        plate.slope);
  }
  return true;
}

} // namespace lacewing
