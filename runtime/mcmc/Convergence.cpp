#include "runtime/mcmc/Convergence.h"

#include <fmt/core.h>

#include <cmath>
#include <utility>

namespace lacewing::runtime {
namespace {

using Ending = Assessment::Ending;

constexpr double kWatchedEss = 100;
constexpr double kWatchedRhat = 1.05;
/// Past this the early draws are more likely transient than slowly mixing.
constexpr double kTransientRhat = 1.1;
constexpr std::int64_t kShortestRun = 100;
/// Effective draws for each iteration, below which a short warm-up is followed by a longer one.
constexpr double kPoorEfficiency = 0.08;
constexpr int kMostRetunes = 3;

std::int64_t capOf(const StoppingRule &rule, const Tally &tally) {
  const double length = tally.evaluations / std::max(static_cast<double>(tally.trajectories), 1.0);
  return std::max(rule.lowestCap,
                  static_cast<std::int64_t>(static_cast<double>(rule.mostIterations) /
                                            std::max(length / kUsualTrajectory, 1.0)));
}

bool isDoomed(const Chains &chains, const StoppingRule &rule) {
  return rule.doomed || !std::ranges::all_of(chains.farPlaces(), &FarPlace::reachable);
}

/// One chain has settled far above another, which may yet find its way there.
bool hasStraggler(const Chains &chains, const StoppingRule &rule) {
  constexpr double kFarBelow = 25;
  std::vector<Summary> heights;
  for (const std::span<const double> &draws : chains.draws(rule.logDensity))
    heights.push_back(summarise({&draws, 1}));
  const auto [lowest, highest] = std::ranges::minmax(heights, {}, &Summary::q50);
  return highest.essBulk > kWatchedEss / 2 && lowest.q50 < highest.q50 - kFarBelow;
}

/// Chains that have had time to settle, and that would need several times the cap or cannot move.
bool isHopeless(const Chains &chains, const StoppingRule &rule, const Assessment &now) {
  constexpr std::int64_t kSettled = 1500;
  // However far apart chains are, their ESS is about their number.
  const double shortfall = std::min(now.shortfall, rule.ess / 4);
  const auto drawn = static_cast<double>(chains.length() * chains.thin);
  return chains.iterations() > kSettled && chains.iterations() > 2 * rule.warmup &&
         (static_cast<double>(now.tally.failures) > drawn ||
          (shortfall * drawn > 3 * static_cast<double>(capOf(rule, now.tally)) &&
           !hasStraggler(chains, rule)));
}

class Assessor {
public:
  Assessor(const Chains &run, const ChainModel &description, const StoppingRule &target,
           Assessment &latest)
      : result(latest), chains(run), model(description), rule(target) {
    result.summaries.resize(model.recorded.size());
  }

  void count() {
    result.tally = {};
    for (std::size_t sampler = 0; sampler < model.samplers.size(); ++sampler)
      result.tally += chains.tally(sampler);
  }

  /// Unless `complete`, the cell that was worst is tried first, and settles it if it is still far
  /// off.
  void assess(bool complete) {
    count();
    if (!complete && result.shortfall > 1) {
      result.shortfall = measure(result.worst, chains.draws(result.worst));
      if (result.shortfall > 1.2)
        return;
    }
    const std::vector<double> shortfalls = measureAll();
    result.shortfall = 0;
    for (std::size_t k = 0; k < shortfalls.size(); ++k)
      if (shortfalls[k] > result.shortfall)
        std::tie(result.worst, result.shortfall) = std::pair(k, shortfalls[k]);
  }

  Assessment finish(Ending ending) {
    if (ending != Ending::Converged)
      assess(true);
    result.ending = ending;
    return result;
  }

  Assessment &result;

private:
  /// Derived cells cost nothing to draw, so a long run could spend nearly all its time on their
  /// summaries. Past a budget they are thinned, but never to near the ESS that is asked for.
  [[nodiscard]] std::int64_t derivedStride() const {
    constexpr double kMostValues = 4e8, kFewestDraws = 4000;
    const double enough =
        std::max({kFewestDraws, 4 * rule.ess,
                  kMostValues / static_cast<double>(chains.draws().derivedCount())});
    const auto total = static_cast<double>(chains.length() * std::ssize(chains));
    const std::int64_t stride =
        std::min(static_cast<std::int64_t>(total / enough), chains.length() / kShortestRun);
    return std::max<std::int64_t>(stride, 1);
  }

  std::vector<double> measureAll() {
    const KeptDraws &kept = chains.draws();
    const std::int64_t stride = result.derivedStride = derivedStride();
    std::vector<double> shortfalls(model.recorded.size());
    const auto visit = [&](std::size_t k, const ColumnDraws &draws) {
      shortfalls[k] = measure(k, draws);
    };
    kept.forEachColumn([&](std::size_t k) { return stride == 1 || !kept.isDerived(k); }, 1, visit);
    if (stride > 1)
      kept.forEachColumn([&](std::size_t k) { return kept.isDerived(k); }, stride, visit);
    return shortfalls;
  }

  double measure(std::size_t k, const ColumnDraws &draws) {
    Summary &summary = result.summaries[k] = summarise(draws);
    if (k < rule.computed.size() && rule.computed[k] && isRoundingError(summary, draws[0]))
      summary.essBulk = summary.essTail = summary.rhat = NAN;
    if (rule.ignored.contains(k))
      return 0;
    if (k < rule.monitored)
      return shortfallOf(summary, rule.ess, kMostRhat);
    summary.essTail = NAN;
    return shortfallOf(summary, std::min(rule.ess, kWatchedEss), kWatchedRhat);
  }

  const Chains &chains;
  const ChainModel &model;
  const StoppingRule &rule;
};

/// Returns false if the watch stops it.
bool warmUp(Chains &chains, const StoppingRule &rule, Progress &progress) {
  using enum Progress::Phase;
  if (progress.phase == Fresh) {
    chains.beginWarmup(rule.warmup);
    progress.phase = FirstWarmup;
  }
  if (progress.phase == FirstWarmup) {
    if (!chains.finishWarmup())
      return false;
    if (chains.replaceStragglers())
      chains.beginWarmup(rule.warmup);
    progress.phase = SecondWarmup;
  }
  return chains.finishWarmup();
}

/// The chains run only within draw(), at the top of the loop. Whatever is to outlast that call must
/// be in `progress`.
Ending drawUntilConverged(Chains &chains, const StoppingRule &rule, Assessor &assessor,
                          Progress &progress) {
  const Assessment &now = assessor.result;
  const double share = rule.ess / static_cast<double>(chains.size());
  const auto mostKept = rule.keepsDraws
                            ? INT64_MAX
                            : std::max(10 * kShortestRun, static_cast<std::int64_t>(6 * share));
  std::int64_t &length = progress.length;
  int &retunes = progress.retunes;
  if (length == 0)
    length = std::clamp(static_cast<std::int64_t>(1.1 * share), kShortestRun, 3 * kShortestRun);
  for (;;) {
    if (!chains.draw(length, progress.stage))
      return Ending::Stopped;
    assessor.assess(false);
    if (now.diverging()) {
      if (rule.keepsDraws || !chains.takeSmallerSteps())
        return Ending::Diverging;
      chains.beginWarmup(rule.warmup);
      continue;
    }
    if (now.shortfall <= 1)
      return Ending::Converged;

    const Summary &worst = now.summaries[now.worst];
    const double ess = std::fmin(worst.essBulk, worst.essTail);
    if (rule.mostEvaluations) {
      const bool poor =
          ess < kPoorEfficiency * static_cast<double>(length * chains.thin * std::ssize(chains));
      // A sampler that can still learn is given more room.
      const double allowed = *rule.mostEvaluations * (retunes < kMostRetunes ? 4 : 1);
      if (retunes > 0 && now.tally.evaluations > allowed * ess)
        return Ending::Unsuited;
      if (poor && retunes < kMostRetunes && now.shortfall > 2) {
        ++retunes;
        chains.beginWarmup(3 * rule.warmup);
        length = std::min(2 * length, mostKept);
        continue;
      }
    }
    const std::int64_t room =
        (capOf(rule, now.tally) + progress.earlierIterations - chains.iterations()) / chains.thin;
    if (room < length / 8 || isHopeless(chains, rule, now))
      return Ending::Cap;
    if (worst.rhat > kTransientRhat && room > 6 * length && !rule.keepsDraws) {
      chains.beginWarmup(std::max(rule.warmup, length * chains.thin / 2));
      length *= 3;
    } else {
      const double growth = std::clamp(1.08 * now.shortfall, 1.15, 4.0);
      length =
          std::min(static_cast<std::int64_t>(growth * static_cast<double>(length)), length + room);
    }
    for (; length > mostKept; length = length / 2 + 1)
      chains.thinByHalf();
    progress.stage = fmt::format("sampling: ESS {:.0f} of {:.0f}", ess, rule.ess);
  }
}

/// The first few draws show most divergences, before the rest are wasted.
Ending drawFixedLength(Chains &chains, const StoppingRule &rule, Assessor &assessor,
                       Progress &progress) {
  std::int64_t &length = progress.length;
  if (length == 0)
    length = 3 * kShortestRun;
  for (;;) {
    length = std::min(length, *rule.draws);
    if (!chains.draw(length, "sampling"))
      return Ending::Stopped;
    assessor.count();
    const bool mendable =
        assessor.result.diverging() && !isDoomed(chains, rule) && !rule.keepsDraws;
    if (mendable && chains.takeSmallerSteps())
      chains.beginWarmup(rule.warmup);
    else if (mendable && rule.mayGiveUp)
      return Ending::Diverging;
    else if (std::exchange(length, *rule.draws) == *rule.draws)
      return Ending::FixedLength;
  }
}

Ending runChains(Chains &chains, const StoppingRule &rule, Assessor &assessor, Progress &progress) {
  if (progress.phase != Progress::Phase::Drawing) {
    if (!warmUp(chains, rule, progress))
      return Ending::Stopped;
    if (rule.mostEvaluations && !isDoomed(chains, rule) &&
        chains.suitability() != Suitability::Suited)
      return Ending::Unsuited;
    progress.phase = Progress::Phase::Drawing;
  }
  if (rule.draws)
    return drawFixedLength(chains, rule, assessor, progress);
  if (isDoomed(chains, rule))
    return chains.draw(kShortestRun, "sampling") ? Ending::Cap : Ending::Stopped;
  return drawUntilConverged(chains, rule, assessor, progress);
}

} // namespace

double shortfallOf(const Summary &summary, double ess, double rhat) {
  // R-hat's excess over 1 falls about as the inverse of the length.
  const double excess = (summary.rhat - 1) / (rhat - 1);
  return std::fmax(std::fmax(ess / summary.essBulk, ess / summary.essTail), std::fmax(excess, 0));
}

bool isRoundingError(const Summary &summary, std::span<const double> draws) {
  // What is left when large numbers cancel has few significant bits.
  const auto isResidue = [](double x) { return std::abs(x) < 1e-10 && static_cast<float>(x) == x; };
  return summary.sd < 1e-13 * std::abs(summary.mean) || std::ranges::all_of(draws, isResidue);
}

Assessment runUntilConverged(Chains &chains, const ChainModel &model, const StoppingRule &rule,
                             Progress &progress) {
  if (progress.phase == Progress::Phase::Done)
    return progress.assessment;
  Assessor assessor(chains, model, rule, progress.assessment);
  const Ending ending = runChains(chains, rule, assessor, progress);
  if (ending != Ending::Stopped)
    progress.phase = Progress::Phase::Done;
  return assessor.finish(ending);
}

Progress progressAfter(const Chains &chains) {
  return {.phase = Progress::Phase::Drawing,
          .length = std::max(chains.length(), kShortestRun),
          .earlierIterations = chains.iterations()};
}

Assessment drawMore(Chains &chains, const ChainModel &model, const StoppingRule &rule,
                    std::int64_t count) {
  Assessment assessment;
  const bool finished = chains.draw(chains.length() + count, "sampling");
  return Assessor(chains, model, rule, assessment)
      .finish(finished ? Ending::FixedLength : Ending::Stopped);
}

} // namespace lacewing::runtime
