#include "runtime/mcmc/Convergence.h"

#include <fmt/core.h>

#include <cmath>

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

/// A diagnostic that is undefined, as for a constant or a rare indicator, is skipped.
double shortfallOf(const Summary &summary, double ess, double rhat) {
  // R-hat's excess over 1 falls about as the inverse of the length.
  const double excess = (summary.rhat - 1) / (rhat - 1);
  return std::fmax(std::fmax(ess / summary.essBulk, ess / summary.essTail), std::fmax(excess, 0));
}

/// As in the sum of a centred vector, or of shares.
bool isRoundingError(const Summary &summary, std::span<const double> draws) {
  // What is left when large numbers cancel has few significant bits.
  const auto isResidue = [](double x) { return std::abs(x) < 1e-10 && static_cast<float>(x) == x; };
  return summary.sd < 1e-13 * std::abs(summary.mean) || std::ranges::all_of(draws, isResidue);
}

class Assessor {
public:
  Assessor(const Chains &run, const ChainModel &description, const StoppingRule &target)
      : chains(run), model(description), rule(target) {
    result.summaries.resize(model.recorded.size());
  }

  /// Unless `complete`, the cell that was worst is tried first, and settles it if it is still far
  /// off.
  void assess(bool complete) {
    result.tally = {};
    for (std::size_t sampler = 0; sampler < model.samplers.size(); ++sampler)
      result.tally += chains.tally(sampler);
    if (!complete && result.shortfall > 1) {
      result.shortfall = measure(result.worst);
      if (result.shortfall > 1.2)
        return;
    }
    result.shortfall = 0;
    for (std::size_t k = 0; k < model.recorded.size(); ++k)
      if (const double shortfall = measure(k); shortfall > result.shortfall)
        std::tie(result.worst, result.shortfall) = std::pair(k, shortfall);
  }

  Assessment finish(Ending ending) {
    if (ending != Ending::Converged)
      assess(true);
    result.ending = ending;
    return std::move(result);
  }

  Assessment result;

private:
  double measure(std::size_t k) {
    Summary &summary = result.summaries[k] = summarise(chains.draws(k));
    if (k < rule.computed.size() && rule.computed[k] &&
        isRoundingError(summary, chains.draws(k)[0]))
      summary.essBulk = summary.essTail = summary.rhat = NAN;
    if (k < rule.monitored)
      return shortfallOf(summary, rule.ess, kMostRhat);
    summary.essTail = NAN;
    return shortfallOf(summary, std::min(rule.ess, kWatchedEss), kWatchedRhat);
  }

  const Chains &chains;
  const ChainModel &model;
  const StoppingRule &rule;
};

} // namespace

Assessment runUntilConverged(Chains &chains, const ChainModel &model, const StoppingRule &rule) {
  Assessor assessor(chains, model, rule);
  const Assessment &now = assessor.result;
  if (!chains.warmUp(rule.warmup) || (chains.replaceStragglers() && !chains.warmUp(rule.warmup)))
    return assessor.finish(Ending::Stopped);
  if (rule.mostEvaluations && chains.suitability() != Suitability::Suited)
    return assessor.finish(Ending::Unsuited);
  if (rule.draws)
    return assessor.finish(chains.draw(*rule.draws, "sampling") ? Ending::FixedLength
                                                                : Ending::Stopped);

  const double share = rule.ess / static_cast<double>(chains.size());
  const auto mostKept = std::max(10 * kShortestRun, static_cast<std::int64_t>(6 * share));
  auto length = std::clamp(static_cast<std::int64_t>(1.1 * share), kShortestRun, 3 * kShortestRun);
  int retunes = 0;
  for (std::string stage = "sampling";;) {
    if (!chains.draw(length, stage))
      return assessor.finish(Ending::Stopped);
    assessor.assess(false);
    if (now.diverging()) {
      if (!chains.takeSmallerSteps())
        return assessor.finish(Ending::Diverging);
      if (!chains.warmUp(rule.warmup))
        return assessor.finish(Ending::Stopped);
      continue;
    }
    if (now.shortfall <= 1)
      return assessor.finish(Ending::Converged);

    const Summary &worst = now.summaries[now.worst];
    const double ess = std::fmin(worst.essBulk, worst.essTail);
    if (rule.mostEvaluations) {
      const bool poor =
          ess < kPoorEfficiency * static_cast<double>(length * chains.thin * std::ssize(chains));
      // A sampler that can still learn is given more room.
      const double allowed = *rule.mostEvaluations * (retunes < kMostRetunes ? 4 : 1);
      if (retunes > 0 && now.tally.evaluations > allowed * ess)
        return assessor.finish(Ending::Unsuited);
      if (poor && retunes < kMostRetunes && now.shortfall > 2) {
        ++retunes;
        if (!chains.warmUp(3 * rule.warmup))
          return assessor.finish(Ending::Stopped);
        length = std::min(2 * length, mostKept);
        continue;
      }
    }
    const std::int64_t room = (rule.mostIterations - chains.iterations()) / chains.thin;
    if (room < length / 8)
      return assessor.finish(Ending::Cap);
    if (worst.rhat > kTransientRhat && room > 6 * length) {
      if (!chains.warmUp(std::max(rule.warmup, length * chains.thin / 2)))
        return assessor.finish(Ending::Stopped);
      length *= 3;
    } else {
      const double growth = std::clamp(1.08 * now.shortfall, 1.15, 4.0);
      length =
          std::min(static_cast<std::int64_t>(growth * static_cast<double>(length)), length + room);
    }
    for (; length > mostKept; length = length / 2 + 1)
      chains.thinByHalf();
    stage = fmt::format("sampling: ESS {:.0f} of {:.0f}", ess, rule.ess);
  }
}

Assessment drawMore(Chains &chains, const ChainModel &model, const StoppingRule &rule,
                    std::int64_t count) {
  const bool finished = chains.draw(chains.length() + count, "sampling");
  return Assessor(chains, model, rule).finish(finished ? Ending::FixedLength : Ending::Stopped);
}

} // namespace lacewing::runtime
