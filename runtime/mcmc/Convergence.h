#pragma once
#include "runtime/diagnostics/Summary.h"
#include "runtime/mcmc/Chains.h"

#include <set>

namespace lacewing::runtime {

inline constexpr double kMostRhat = 1.01;
/// The share of NUTS trajectories that may diverge in a trusted fit.
inline constexpr double kMostDivergent = 0.002;
/// The gradients in a trajectory that the cap on iterations allows for.
inline constexpr double kUsualTrajectory = 60;

struct StoppingRule {
  /// The first `monitored` recorded cells must reach this bulk and tail ESS. The others are only
  /// watched for signs that the chains disagree.
  double ess = 1000;
  std::size_t monitored = 0;
  std::int64_t warmup = 0;
  /// Fixes the number of draws a chain. Then only divergences make it start again.
  std::optional<std::int64_t> draws;
  /// The cap on iterations a chain. Long trajectories lower it, as far as the second.
  std::int64_t mostIterations = 0;
  std::int64_t lowestCap = 0;
  /// There is another plan to try.
  bool mayGiveUp = false;
  /// The fit is known to be at fault, so a few draws will do.
  bool doomed = false;
  /// The evaluations for each effective draw past which to give up.
  std::optional<double> mostEvaluations;
  /// By monitor: it is a function of others, and so may be constant but for rounding.
  std::vector<bool> computed;
  /// The place of the log density among the recorded cells.
  std::size_t logDensity = 0;
  /// Recorded cells that need not converge.
  std::set<std::size_t> ignored;
  /// The chains go on from a finished run, whose draws must stay.
  bool keepsDraws = false;
};

struct Assessment {
  enum class Ending { Converged, FixedLength, Cap, Stopped, Diverging, Unsuited };
  Ending ending = Ending::Converged;
  /// By recorded cell.
  std::vector<Summary> summaries;
  Tally tally;
  /// The recorded cell that is furthest from its target, and how many times more draws it seems to
  /// need: at most 1 if all have met theirs.
  std::size_t worst = 0;
  double shortfall = 0;
  /// Derived cells were summarised from one in this many draws.
  std::int64_t derivedStride = 1;

  [[nodiscard]] bool diverging() const {
    return static_cast<double>(tally.divergences) >
           kMostDivergent * static_cast<double>(tally.trajectories);
  }
};

/// How many times more draws it seems to need to meet both targets. A diagnostic that is undefined,
/// as for a constant or a rare indicator, is skipped.
[[nodiscard]] double shortfallOf(const Summary &summary, double ess, double rhat);
/// Whether the draws vary by rounding alone, as does the sum of a centred vector, or of shares.
[[nodiscard]] bool isRoundingError(const Summary &summary, std::span<const double> draws);

/// All that runUntilConverged() remembers while the chains run, so that it can go on from a
/// checkpoint.
struct Progress {
  enum class Phase { Fresh, FirstWarmup, SecondWarmup, Drawing, Done };
  Phase phase = Phase::Fresh;
  /// The draws at which to assess the chains next.
  std::int64_t length = 0;
  int retunes = 0;
  /// Those of earlier runs, which do not count towards the cap.
  std::int64_t earlierIterations = 0;
  std::string stage = "sampling";
  Assessment assessment;
};

/// Warms up, then draws at geometrically growing lengths until the rule is met.
///
/// Chains that still disagree widely are warmed up again, and so are those that diverge, with
/// smaller steps. Chains that mix slowly are thinned as they go, which bounds memory. It stops
/// short of the cap once that is plainly not enough.
[[nodiscard]] Assessment runUntilConverged(Chains &chains, const ChainModel &model,
                                           const StoppingRule &rule, Progress &progress);

/// Where to start a rule that keeps the draws of a finished run.
[[nodiscard]] Progress progressAfter(const Chains &chains);

/// Goes on until each chain has `count` more draws.
[[nodiscard]] Assessment drawMore(Chains &chains, const ChainModel &model, const StoppingRule &rule,
                                  std::int64_t count);

} // namespace lacewing::runtime
