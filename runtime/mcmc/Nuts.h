#pragma once
#include "runtime/mcmc/DualAveraging.h"
#include "runtime/mcmc/MetricEstimator.h"
#include "runtime/mcmc/Target.h"
#include "runtime/mcmc/Trajectory.h"
#include "runtime/mcmc/WarmupSchedule.h"
#include "runtime/random/Random.h"

#include <cstddef>
#include <span>

namespace lacewing::runtime {

struct NutsOptions {
  double targetAcceptance = 0.8;
  int maxDepth = 10;
  /// The first `denseCount` coordinates share a dense metric, and the rest have a diagonal one.
  std::size_t denseCount = 0;
};

/// The no-U-turn sampler of Hoffman and Gelman (2014), with its tuning. Trajectory makes the moves;
/// this class chooses their step size and metric.
class Nuts {
public:
  Nuts(std::size_t dimension, NutsOptions options);

  /// Moves `position` by one transition. Pass `targetChanged` if the target or `position` has
  /// changed since the last step; otherwise that step's density and gradient are reused. A position
  /// without a finite density and gradient stays where it is and is reported as divergent.
  /// The target's last evaluation is usually not at the new position.
  NutsReport step(Target &target, std::span<double> position, Random &random, bool targetChanged);

  /// Lets the next `iterations` steps adapt, starting from the present tuning.
  void beginWarmup(int iterations);
  [[nodiscard]] bool warmingUp() const { return schedule_.remaining() > 0; }
  /// The centre of the range from which each step draws its step size.
  [[nodiscard]] double stepSize() const { return stepSize_; }
  /// Forgets all tuning because the coordinates were redefined. The rest of warm-up starts afresh.
  void restartMetric();

  void transfer(Archive &archive);

private:
  void searchStepSize(Target &target, Random &random);
  void adapt(Target &target, const NutsReport &report);

  NutsOptions options_;
  MetricEstimator estimator_;
  Trajectory trajectory_;
  WarmupSchedule schedule_;
  DualAveraging averaging_;
  double stepSize_ = 1;
  bool needsStepSearch_ = true;
  bool hasPoint_ = false;
  bool tuned_ = false;
};

} // namespace lacewing::runtime
