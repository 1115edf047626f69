#include "runtime/math/FarMass.h"

#include "runtime/math/Regression.h"

#include <gtest/gtest.h>

#include <cmath>

namespace lacewing::runtime {
namespace {

std::vector<FarMass> searchFromOrigin(const LogDensityFunction &logDensity, std::size_t size) {
  return findFarMass(logDensity, std::vector<double>(size), std::vector<double>(size, 1), true);
}

double bump(double x) { return std::exp(-x * x / 2); }

TEST(FarMass, SkewAndHeavyTailsHaveNone) {
  EXPECT_TRUE(searchFromOrigin([](auto x) { return x[0] - std::exp(x[0]); }, 1).empty());
  EXPECT_TRUE(searchFromOrigin([](auto x) { return -std::log1p(x[0] * x[0]); }, 1).empty());
}

TEST(FarMass, APlateauCountsByItsWidth) {
  const auto plateau = [](double width) {
    return [=](auto x) { return std::log(bump(x[0]) + 1e-5 * bump(x[0] / width)); };
  };
  EXPECT_TRUE(searchFromOrigin(plateau(30), 1).empty());
  const std::vector<FarMass> found = searchFromOrigin(plateau(1e4), 1);
  ASSERT_EQ(found.size(), 1);
  EXPECT_GT(std::abs(found[0].place[0]), 1e3);
  EXPECT_TRUE(found[0].reachable);
}

TEST(FarMass, FindsANarrowPeakAcrossADeepValley) {
  const std::vector<FarMass> found = searchFromOrigin(
      [](auto x) { return 100 * (bump(x[0] / 10) + bump((x[0] - 333) / 10)) - 1e-6 * x[0] * x[0]; },
      1);
  ASSERT_EQ(found.size(), 1);
  EXPECT_NEAR(found[0].place[0], 333, 3);
}

TEST(FarMass, CountsTheRoomThatOtherCoordinatesGain) {
  const std::vector<FarMass> found = searchFromOrigin(
      [](auto x) {
        return std::log(bump(x[0]) * bump(x[1]) + 1e-9 * bump(x[0] / 1e4) * bump(x[1] / 1e4) +
                        1e-300);
      },
      2);
  ASSERT_FALSE(found.empty());
  EXPECT_FALSE(found[0].reachable);
}

TEST(Regression, RecoversAnExactCombination) {
  const Regression fit =
      regressForward({{1, 2, 0, 1}, {0, 1, 1, 0}, {2, 1, -3, 2}, {1, 0, 0, -1}}, 2, 3);
  EXPECT_LT(fit.residual, 1e-12);
  ASSERT_EQ(fit.predictors.size(), 2);
  for (std::size_t k = 0; k < 2; ++k)
    EXPECT_NEAR(fit.coefficients[k], fit.predictors[k] == 0 ? 2 : -3, 1e-12);
}

} // namespace
} // namespace lacewing::runtime
