#include "compiler/scrutiny/Symptoms.h"

#include "compiler/analysis/Hierarchy.h"
#include "compiler/scrutiny/Impropriety.h"
#include "compiler/scrutiny/Sandbox.h"
#include "runtime/math/Regression.h"
#include "runtime/math/Vectors.h"

#include <fmt/core.h>

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;
using runtime::Summary;

/// Past this the chains plainly disagree.
constexpr double kHighRhat = 1.1;

std::vector<Summary> summariesByChain(const Sample &sample, std::size_t k) {
  std::vector<Summary> summaries;
  for (const std::span<const double> &draws : sample.chains.draws(k))
    summaries.push_back(runtime::summarise({&draws, 1}));
  return summaries;
}

/// The recorded cells that the chains disagree about: parameters first, and the worst of them
/// first.
std::vector<std::size_t> disputed(const Sample &sample) {
  constexpr std::size_t kMost = 20;
  std::vector<std::size_t> found;
  for (std::size_t k = 0; k < sample.cells.size(); ++k)
    if (sample.assessment.summaries[k].rhat > kHighRhat)
      found.push_back(k);
  std::ranges::stable_sort(found, std::greater(), [&](std::size_t k) {
    return std::pair(sample.isReal(k), sample.assessment.summaries[k].rhat);
  });
  found.resize(std::min(found.size(), kMost));
  return found;
}

/// A plate of latent values whose prior depends on `unknown`.
std::optional<int> effectsOf(const Dependence &dependence, int unknown) {
  const std::vector<Unknown> &unknowns = dependence.program.unknowns;
  for (int child = 0; child < std::ssize(unknowns); ++child)
    if (unknowns[child].space != Space::Whole && findParents(dependence, child).contains(unknown))
      return child;
  return std::nullopt;
}

bool isFarFrom(const Summary &summary, runtime::Interval interval, double value) {
  // About 10 sd.
  constexpr double kFarInRanges = 2.5;
  const double range = interval.unconstrain(summary.q975) - interval.unconstrain(summary.q025);
  return range != 0 && std::abs(interval.unconstrain(value) - interval.unconstrain(summary.q50)) >
                           kFarInRanges * std::abs(range);
}

/// The draws that go a good part of the way from the median to `value`.
std::int64_t countVisits(const Sample &sample, std::size_t k, double value) {
  const runtime::Interval interval = intervalOf(sample.dependence.program, sample.cells[k]);
  const double median = interval.unconstrain(sample.assessment.summaries[k].q50);
  const double distance = interval.unconstrain(value) - median;
  std::int64_t visits = 0;
  for (const std::span<const double> draws : sample.chains.draws(k))
    visits += std::ranges::count_if(
        draws, [&](double x) { return (interval.unconstrain(x) - median) / distance > 0.5; });
  return visits;
}

} // namespace

std::optional<Fault> findDrift(const Sample &sample, bool converged) {
  constexpr double kAbsurd = 1e60;
  constexpr double kDriftingEss = 30;
  for (std::size_t k = 0; k < sample.cells.size(); ++k) {
    const Summary &summary = sample.assessment.summaries[k];
    if (!hasFlatPrior(sample.dependence, sample.cells[k]))
      continue;
    double farthest = 0;
    for (const std::span<const double> draws : sample.chains.draws(k))
      for (const double x : draws)
        farthest = std::abs(x) > std::abs(farthest) ? x : farthest;
    const auto drifts = [&](const Summary &own) { return own.essBulk < kDriftingEss; };
    if (std::abs(farthest) > kAbsurd || summary.sd >= 1e8 * (summary.q975 - summary.q025) ||
        (!converged && summary.rhat > kHighRhat && summary.q975 - summary.q025 > 100 &&
         std::ranges::any_of(summariesByChain(sample, k), drifts)))
      return Fault{
          fmt::format("the posterior seems improper, as {} has a flat prior and has {} {:.2g}",
                      sample.nameOf(k), summary.sd == 0 ? "collapsed onto" : "drifted to",
                      farthest),
          "give it a proper prior on the scale of plausible values"};
  }
  return std::nullopt;
}

std::optional<Fault> findSeparateModes(const Sample &sample) {
  constexpr double kSettledRhat = 1.15;
  constexpr double kSettledEss = 15;
  const std::vector<std::size_t> cells = disputed(sample);
  std::vector<std::vector<Summary>> byCell;
  std::vector<bool> wanders(sample.chains.size());
  for (const std::size_t k : cells)
    for (std::size_t chain = 0;
         const Summary &own : byCell.emplace_back(summariesByChain(sample, k)))
      if (++chain; own.rhat > kSettledRhat || own.essBulk < kSettledEss)
        wanders[chain - 1] = true;
  for (std::size_t next = 0; const std::size_t k : cells) {
    std::vector<Summary> &chains = byCell[next++];
    std::erase_if(chains, [&](const Summary &own) { return wanders[&own - chains.data()]; });
    if (chains.empty())
      break;
    const Summary &low = *std::ranges::min_element(chains, {}, &Summary::q975);
    const Summary &high = *std::ranges::max_element(chains, {}, &Summary::q025);
    if (low.q975 < high.q025)
      return Fault{fmt::format("the chains have settled in separate modes, with {} near {:.3g} in "
                               "one and {:.3g} in another",
                               sample.nameOf(k), low.q50, high.q50),
                   "rule out the mode that is not meant by a bound or a prior, or fit each from "
                   "its own --inits"};
  }
  return std::nullopt;
}

std::optional<Fault> findFunnel(const Sample &sample) {
  constexpr double kLeastCorrelation = 0.6;
  const Program &program = sample.dependence.program;
  const std::span<const Summary> summaries = sample.assessment.summaries;
  const std::vector<double> heights = sample.deviations(sample.cells.size());
  std::optional<std::size_t> slowest;
  for (std::size_t k = 0; k < sample.cells.size(); ++k)
    if (sample.isReal(k) && (!slowest || summaries[k].essBulk < summaries[*slowest].essBulk) &&
        effectsOf(sample.dependence, sample.dependence.unknownAt(sample.cells[k])) &&
        (std::abs(runtime::cosineOf(sample.deviations(k), heights)) > kLeastCorrelation ||
         (sample.assessment.diverging() && !intervalOf(program, sample.cells[k]).unbounded())))
      slowest = k;
  if (!slowest || (!sample.assessment.diverging() &&
                   summaries[*slowest].essBulk > 3 * summaries[sample.assessment.worst].essBulk))
    return std::nullopt;
  const std::string effects = program.nameOf(program.unknowns[*effectsOf(
      sample.dependence, sample.dependence.unknownAt(sample.cells[*slowest]))]);
  return Fault{
      fmt::format("{} and its effects {} form a funnel", sample.nameOf(*slowest), effects),
      fmt::format("write {} as a mean plus a scale times standardised effects, or keep their "
                  "spread from zero by a less vague prior",
                  effects)};
}

std::optional<Fault> findUnvisited(const Sample &sample, std::span<const runtime::FarPlace> places,
                                   bool converged) {
  constexpr std::int64_t kFewVisits = 10;
  for (const runtime::FarPlace &far : places) {
    const std::vector<double> &seenFrom = far.seenFrom;
    const std::vector<double> &place = far.cells;
    std::optional<std::size_t> missed;
    bool credible = true;
    for (std::size_t k = 0; k < sample.cells.size(); ++k) {
      if (!sample.isReal(k))
        continue;
      const Cell cell = sample.cells[k];
      const Summary &summary = sample.assessment.summaries[k];
      const runtime::Interval interval = intervalOf(sample.dependence.program, cell);
      // Its mass was judged beside that of the place where a chain was, perhaps astray.
      credible &= !isFarFrom(summary, interval, seenFrom[cell]);
      const auto isMissedBy = [&](const Summary &own) {
        return isFarFrom(own, interval, place[cell]);
      };
      if (!missed && place[cell] != seenFrom[cell] &&
          (converged ? isMissedBy(summary) && countVisits(sample, k, place[cell]) < kFewVisits
                     : std::ranges::any_of(summariesByChain(sample, k), isMissedBy)))
        missed = k;
    }
    for (std::size_t k = 0; k < sample.cells.size() && !missed && !far.reachable; ++k)
      if (sample.isReal(k) && std::abs(place[sample.cells[k]] - seenFrom[sample.cells[k]]) >
                                  sample.assessment.summaries[k].sd)
        missed = k;
    if (missed && (credible || !far.reachable))
      return Fault{
          fmt::format("the posterior has mass as far out as {} = {:.3g}, which the chains seldom "
                      "reach or leave",
                      sample.nameOf(*missed), place[sample.cells[*missed]]),
          "give it a prior on the scale of plausible values, such as dnorm(0, 0.3) for a logit"};
  }
  return std::nullopt;
}

std::optional<Fault> findSaturation(const Sample &sample) {
  constexpr double kNoticeable = 0.02;
  const Program &program = sample.dependence.program;
  const std::span<const Summary> summaries = sample.assessment.summaries;
  const std::span<const Cell> monitored = sample.cells.first(sample.monitored);
  for (std::size_t k = 0, tried = 0; k < sample.cells.size() && tried < 20; ++k) {
    const Cell cell = sample.cells[k];
    if (sample.dependence.unknownAt(cell) < 0 || program.bounds.lower[cell] != DBL_MIN)
      continue;
    const bool atOne = program.bounds.upper[cell] <= 1 && summaries[k].q975 > 1 - 1e-15;
    if (!atOne && !(summaries[k].q025 < 1e-306))
      continue;
    ++tried;
    const Sandbox sandbox(sample.dependence);
    const auto monitorsAt = [&](double gap) {
      runtime::State state = sandbox.stateAt(sample.chains.cells(0));
      state[cell] = atOne ? 1 - 1e-15 * gap : 1e-306 * gap;
      return sandbox.valuesOf(monitored, state);
    };
    const std::vector<double> held = monitorsAt(1);
    const std::vector<double> freed = monitorsAt(atOne ? 1e3 : 1e6);
    for (std::size_t j = 0; j < monitored.size(); ++j)
      if (summaries[j].sd > 0 && j != k &&
          std::abs(held[j] - freed[j]) > kNoticeable * summaries[j].sd)
        return Fault{
            fmt::format("{} is cut off by rounding, as {} often cannot be told from {}",
                        sample.nameOf(j), sample.nameOf(k), atOne ? 1 : 0),
            fmt::format("put the prior on {} itself, or give {} one with less mass at its bound",
                        sample.nameOf(j), sample.nameOf(k))};
  }
  return std::nullopt;
}

} // namespace lacewing
