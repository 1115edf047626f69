#include "runtime/mcmc/Nuts.h"

#include "runtime/diagnostics/Summary.h"
#include "runtime/math/Special.h"
#include "test/unit/mcmc/NutsTargets.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numbers>

namespace lacewing::runtime {
namespace {

using namespace targets;

/// What a run of steps produced.
struct Sampled {
  [[nodiscard]] Summary summary(std::size_t coordinate) const {
    const std::span<const double> chain = draws[coordinate];
    return summarise({&chain, 1});
  }

  std::vector<std::vector<double>> draws;
  double meanAcceptance = 0;
  int leapfrogs = 0;
  int divergences = 0;
};

struct TestChain {
  TestChain(Target &density, std::vector<double> start, NutsOptions options = {})
      : target(density), position(std::move(start)), nuts(position.size(), options) {}

  NutsReport step(bool changed = false) { return nuts.step(target, position, random, changed); }

  Sampled run(int count) {
    Sampled sampled{std::vector<std::vector<double>>(position.size())};
    for (int i = 0; i < count; ++i) {
      const NutsReport report = step();
      sampled.meanAcceptance += report.acceptance / count;
      sampled.leapfrogs += report.leapfrogs;
      sampled.divergences += report.divergent ? 1 : 0;
      for (std::size_t j = 0; j < position.size(); ++j)
        sampled.draws[j].push_back(position[j]);
    }
    return sampled;
  }
  Sampled warmUp(int count = 300) {
    nuts.beginWarmup(count);
    return run(count);
  }

  Target &target;
  std::vector<double> position;
  Nuts nuts;
  Random random{1, 0};
};

void expectMoments(const Summary &summary, double mean, double sd, double sdTolerance) {
  EXPECT_NEAR(summary.mean, mean, 4.5 * summary.mcseMean);
  EXPECT_NEAR(summary.sd / sd, 1, sdTolerance);
}

TEST(Nuts, ShortWarmupMastersIllScaledCorrelatedNormalsFromFarAway) {
  using Shape = std::pair<std::size_t, std::size_t>;
  for (const auto &[dimension, dense] : {Shape{1, 0}, {5, 5}, {100, 0}, {30, 7}, {60, 60}}) {
    SCOPED_TRACE(dimension);
    IllScaledNormal target(dimension, dense, 0.9999);
    TestChain chain(target, target.distantPoint(), {.denseCount = dense});
    EXPECT_LT(chain.warmUp().leapfrogs, 4000);
    const Sampled sampled = chain.run(4000);
    EXPECT_EQ(sampled.divergences, 0);
    EXPECT_NEAR(sampled.meanAcceptance, 0.8, 0.1);
    for (std::size_t i = 0; i < dimension; ++i) {
      const Summary summary = sampled.summary(i);
      expectMoments(summary, 0, target.sds[i], 0.08);
      EXPECT_LT(sampled.leapfrogs / summary.essBulk, 10);
    }
  }
}

TEST(Nuts, TrajectoriesStayShortInHighDimension) {
  Product target(5000, standardNormal);
  TestChain chain(target, std::vector(5000, 1.0));
  chain.warmUp(100);
  EXPECT_LT(chain.run(50).leapfrogs, 50 * 40);
}

TEST(Nuts, IsExactOnASkewedTarget) {
  for (const std::size_t dense : {0, 2}) {
    Product target(3, logOfExponential);
    TestChain chain(target, {3, -20, 0}, {.denseCount = dense});
    chain.warmUp();
    const Sampled sampled = chain.run(300'000);
    for (std::size_t i = 0; i < 3; ++i) {
      const Summary summary = sampled.summary(i);
      expectMoments(summary, polygamma(0, 1), std::sqrt(polygamma(1, 1)), 0.012);
      EXPECT_NEAR(summary.q975, std::log(-std::log(0.025)), 0.01);
    }
  }
}

TEST(Nuts, AWallOfAnyKindIsADivergenceAndLeavesTheDrawsExact) {
  using Beyond = std::pair<double, double>;
  for (const Beyond &beyond :
       {Beyond{-kInfinity, 0}, {kNaN, kNaN}, {kInfinity, 0}, {0, kInfinity}}) {
    Product target(2, [&](double x, double &slope) {
      slope = beyond.second;
      return x > 0 ? standardNormal(x, slope) : beyond.first;
    });
    TestChain chain(target, {1, 1}, {.denseCount = 1});
    chain.warmUp();
    const Sampled sampled = chain.run(50'000);
    EXPECT_GT(sampled.divergences, 0);
    const double mean = std::sqrt(2 / std::numbers::pi);
    for (std::size_t i = 0; i < 2; ++i) {
      EXPECT_GT(std::ranges::min(sampled.draws[i]), 0);
      expectMoments(sampled.summary(i), mean, std::sqrt(1 - mean * mean), 0.05);
    }
  }
}

TEST(Nuts, StaysAtAStartWithoutDensity) {
  Product target(1, logOfExponential);
  TestChain chain(target, {1000});
  EXPECT_EQ(chain.warmUp(30).divergences, 30);
  EXPECT_EQ(chain.position[0], 1000);
  chain.position[0] = 0;
  chain.warmUp();
  EXPECT_GT(chain.run(1000).summary(0).essBulk, 100);
}

TEST(Nuts, ReachesAHigherTargetAcceptance) {
  Product target(20, standardNormal);
  TestChain chain(target, std::vector(20, 1.0), {.targetAcceptance = 0.95});
  chain.warmUp();
  EXPECT_NEAR(chain.run(1000).meanAcceptance, 0.95, 0.03);
}

TEST(Nuts, FreezesAfterWarmupAndCanAdaptAgain) {
  IllScaledNormal target(4, 0, 0);
  TestChain chain(target, target.sds);
  chain.warmUp();
  EXPECT_FALSE(chain.nuts.warmingUp());
  const double frozen = chain.nuts.stepSize();
  chain.run(50);
  EXPECT_EQ(chain.nuts.stepSize(), frozen);

  target.sds[0] *= 10;
  chain.step(true);
  chain.warmUp(150);
  EXPECT_LT(chain.run(1000).leapfrogs, 6000);
}

TEST(Nuts, RestartsItsMetricWithinTheSameWarmup) {
  IllScaledNormal target(6, 3, 0.99);
  TestChain chain(target, target.sds, {.denseCount = 3});
  chain.nuts.beginWarmup(300);
  chain.run(100);
  std::ranges::reverse(target.sds);
  chain.position = target.sds;
  chain.nuts.restartMetric();
  chain.run(199);
  EXPECT_TRUE(chain.nuts.warmingUp());
  chain.run(1);
  EXPECT_FALSE(chain.nuts.warmingUp());
  const Sampled sampled = chain.run(2000);
  expectMoments(sampled.summary(0), 0, target.sds[0], 0.1);
  EXPECT_LT(sampled.leapfrogs, 2000 * 8);
}

TEST(Nuts, EvaluatesTheStartOnlyIfTheTargetChanged) {
  Product target(1, standardNormal);
  TestChain chain(target, {1});
  chain.warmUp();
  for (const bool changed : {false, true}) {
    target.evaluations = 0;
    const NutsReport report = chain.step(changed);
    EXPECT_EQ(target.evaluations, report.leapfrogs + (changed ? 1 : 0));
    EXPECT_EQ(report.logDensity, -chain.position[0] * chain.position[0] / 2);
  }
}

TEST(Nuts, ReportsTheDepthLimit) {
  // Without warm-up the step suits the narrow coordinate, and the wide one never turns.
  IllScaledNormal target(2, 0, 0);
  TestChain chain(target, target.sds, {.maxDepth = 2});
  int limited = 0;
  for (int i = 0; i < 100; ++i) {
    const NutsReport report = chain.step();
    EXPECT_TRUE(report.hitMaxDepth ? report.leapfrogs == 3 : report.leapfrogs <= 3);
    limited += report.hitMaxDepth ? 1 : 0;
  }
  EXPECT_GT(limited, 0);
}

} // namespace
} // namespace lacewing::runtime
