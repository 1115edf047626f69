#include "runtime/mcmc/DualAveraging.h"
#include "runtime/mcmc/MetricEstimator.h"
#include "runtime/mcmc/WarmupSchedule.h"
#include "runtime/random/Random.h"
#include "test/unit/mcmc/NutsTargets.h"

#include <gmock/gmock.h>

namespace lacewing::runtime {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

TEST(DualAveraging, FindsTheStepWithTheTargetAcceptance) {
  for (const double initial : {0.1, 3.0}) {
    DualAveraging averaging(0.8);
    averaging.restart(initial);
    for (int i = 0; i < 200; ++i)
      averaging.observe(std::exp(-averaging.current() * averaging.current()));
    EXPECT_NEAR(std::exp(-averaging.averaged() * averaging.averaged()), 0.8, 0.04);
  }
}

std::vector<int> windowEnds(int iterations, bool tuned) {
  WarmupSchedule schedule(iterations, tuned);
  std::vector<int> ends;
  while (schedule.remaining() > 0)
    if (schedule.advance())
      ends.push_back(iterations - schedule.remaining());
  return ends;
}

TEST(WarmupSchedule, UpdatesEarlyAndOftenFromAColdStart) {
  EXPECT_THAT(windowEnds(300, false),
              ElementsAre(4, 8, 12, 16, 20, 24, 28, 33, 39, 46, 55, 66, 79, 94, 112, 158, 250));
  EXPECT_EQ(WarmupSchedule(300, false).limitDepth(10), 4);
}

TEST(WarmupSchedule, ATunedSamplerTakesOnlyLongWindows) {
  EXPECT_THAT(windowEnds(300, true), ElementsAre(83, 250));
  EXPECT_THAT(windowEnds(25, true), ElementsAre());
  EXPECT_EQ(WarmupSchedule(300, true).limitDepth(10), 10);
}

TEST(WarmupSchedule, AlwaysEndsWithTheStepSizeAlone) {
  for (int iterations = 0; iterations < 400; ++iterations)
    EXPECT_THAT(windowEnds(iterations, false), testing::Each(testing::Le(iterations - 10)));
}

/// Updates the metric from points that are nothing like draws from the target.
void learn(MetricEstimator &estimator, Target &target, Random &random, int count, bool probe) {
  std::vector<double> position(target.dimension()), gradient(target.dimension());
  for (int i = 0; i < count; ++i) {
    random.fillNormal(position);
    target.evaluate(position, gradient);
    estimator.observe(position, gradient);
  }
  if (probe)
    estimator.probe(target, position, gradient, 0.5);
  estimator.update();
}

TEST(MetricEstimator, ThreePointsGiveTheScalesOfANormal) {
  targets::IllScaledNormal target(7, 0, 0);
  MetricEstimator estimator(7, 0);
  Random random(1, 0);
  learn(estimator, target, random, 3, false);
  EXPECT_THAT(estimator.metric().scales, Pointwise(DoubleNear(1e-9), target.sds));
}

TEST(MetricEstimator, FindsTheCholeskyFactorOfANormalFromDrawsOrProbes) {
  for (const bool probe : {false, true}) {
    targets::IllScaledNormal target(2, 2, 0.6);
    target.sds = {1, 2};
    MetricEstimator estimator(2, 2);
    Random random(1, 0);
    for (int window = 0; window < 4; ++window)
      learn(estimator, target, random, probe ? 3 : 100, probe);
    EXPECT_THAT(estimator.metric().factor, Pointwise(DoubleNear(0.01), {1.0, 1.2, 0.0, 1.6}));
  }
}

TEST(MetricEstimator, AChainThatNeverMovedChangesNothing) {
  MetricEstimator estimator(3, 2);
  const std::vector point{0.1, 0.7, 1e9};
  for (int i = 0; i < 10; ++i)
    estimator.observe(point, point);
  estimator.update();
  EXPECT_THAT(estimator.metric().factor, Pointwise(DoubleNear(1e-12), {1.0, 0.0, 0.0, 1.0}));
  EXPECT_THAT(estimator.metric().scales, ElementsAre(1));
}

} // namespace
} // namespace lacewing::runtime
