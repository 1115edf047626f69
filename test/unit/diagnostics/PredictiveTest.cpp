// Expected values are from the R package loo 2.5, on the same draws.
#include "runtime/diagnostics/Predictive.h"

#include "runtime/math/Special.h"

#include <gmock/gmock.h>

#include <cmath>
#include <vector>

namespace lacewing::runtime {
namespace {

/// -(x - 1)² / 2 at 400 evenly spread quantiles of a normal x, in a scrambled order.
std::vector<double> logLikelihoodsAt(double sd) {
  std::vector<double> values;
  for (int k = 0; k < 400; ++k)
    values.push_back(-0.5 * std::pow(sd * normalQuantile((k * 137 % 400 + 0.5) / 400) - 1, 2));
  return values;
}

TEST(Prediction, EqualsLooWithALightTail) {
  const Prediction prediction = predictionFrom(logLikelihoodsAt(0.3));
  EXPECT_NEAR(prediction.loo, -0.5972485748, 1e-9);
  EXPECT_NEAR(prediction.paretoShape, 0.1864805138, 1e-8);
  EXPECT_NEAR(prediction.waic, -0.5956225905, 1e-9);
}

TEST(Prediction, EqualsLooWithAHeavyTail) {
  const Prediction prediction = predictionFrom(logLikelihoodsAt(1.5));
  EXPECT_NEAR(prediction.loo, -7.8120976359, 1e-9);
  EXPECT_NEAR(prediction.paretoShape, 2.0745522979, 1e-8);
  EXPECT_NEAR(prediction.waic, -5.4398202532, 1e-9);
}

TEST(Prediction, IsExactForAConstantLikelihood) {
  const Prediction prediction = predictionFrom(std::vector(400, -2.5));
  EXPECT_DOUBLE_EQ(prediction.loo, -2.5);
  EXPECT_DOUBLE_EQ(prediction.waic, -2.5);
  EXPECT_THAT(prediction.paretoShape, testing::IsNan());
}

TEST(Prediction, ATotalHasTheErrorOfASample) {
  const Estimate total = totalOf(std::vector{1.0, 2.0, 6.0});
  EXPECT_DOUBLE_EQ(total.value, 9);
  EXPECT_DOUBLE_EQ(total.error, std::sqrt(3 * 7.0));
}

} // namespace
} // namespace lacewing::runtime
