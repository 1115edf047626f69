#include "runtime/math/Special.h"
#include "runtime/plot/Mixing.h"
#include "runtime/plot/Sample.h"
#include "runtime/plot/Survival.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <random>

namespace lacewing::runtime {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using Chains = std::vector<std::vector<double>>;

Sample fromQuantiles(double (*quantile)(double)) {
  std::vector<double> draws(20000);
  for (std::size_t i = 0; i < draws.size(); ++i)
    draws[i] = quantile((i + 0.5) / draws.size());
  return Sample(draws);
}

void expectDensity(const Sample &sample, double (*exact)(double), double tolerance) {
  const Curve curve = sample.density(sample.bulk());
  ASSERT_GT(curve.heights.size(), 100);
  for (std::size_t i = 0; i < curve.heights.size(); ++i)
    EXPECT_NEAR(curve.heights[i], exact(curve.placeOf(i)), tolerance) << curve.placeOf(i);
}

std::string labelsOf(Extent extent, int most, bool whole = false) {
  std::string labels;
  for (const Tick &tick : roundTicks(extent, most, whole))
    labels += tick.label + ' ';
  return labels;
}

TEST(Axis, TicksAreRoundAndDistinct) {
  EXPECT_EQ(labelsOf({-0.31, 0.62}, 5), "-0.2 0 0.2 0.4 0.6 ");
  EXPECT_EQ(labelsOf({0, 1000}, 3), "0 500 1000 ");
  EXPECT_EQ(labelsOf({-0.5, 1.5}, 9, true), "0 1 ");
  EXPECT_EQ(labelsOf({1.1, 1.9}, 1), "1.2 1.4 1.6 1.8 ");
  EXPECT_EQ(labelsOf({0, 1.6e-7}, 4), "0 5e-8 1e-7 1.5e-7 ");
  EXPECT_EQ(labelsOf({852.001, 852.003}, 3), "852.001 852.002 852.003 ");
}

TEST(Sample, DensityOfANormal) {
  expectDensity(
      fromQuantiles([](double p) { return 3 + 2 * normalQuantile(p); }),
      [](double x) { return std::exp(-(x - 3) * (x - 3) / 8) / std::sqrt(8 * std::numbers::pi); },
      0.003);
}

TEST(Sample, DensityIsRightAtBounds) {
  expectDensity(
      fromQuantiles([](double p) { return -std::log(1 - p) / 2; }),
      [](double x) { return 2 * std::exp(-2 * x); }, 0.01);
  expectDensity(
      fromQuantiles([](double p) { return 1 + 4 * p; }), [](double) { return 0.25; }, 0.001);
}

TEST(Sample, HeavyTailsLeaveTheBulkInView) {
  const Sample cauchy =
      fromQuantiles([](double p) { return std::tan(std::numbers::pi * (p - 0.5)); });
  EXPECT_NEAR(cauchy.bulk().high, 2 * 12.706, 0.2);
  expectDensity(cauchy, [](double x) { return 1 / (std::numbers::pi * (1 + x * x)); }, 0.025);
}

TEST(Sample, HistogramOfCountsHoldsProbabilities) {
  const Sample counts(std::vector<double>{2, 2, 2, 5, NAN, INFINITY});
  const Histogram histogram = counts.histogram(counts.bulk(), 30);
  EXPECT_EQ(counts.undrawable(), 2);
  EXPECT_EQ(histogram.edge(0), 1.5);
  EXPECT_THAT(histogram.heights, ElementsAre(0.75, 0, 0, 0.25));
}

TEST(Mixing, AutocorrelationOfAnAutoregression) {
  std::mt19937 generator(1);
  std::normal_distribution<> noise(5);
  Chains chains(2, {50});
  for (std::vector<double> &chain : chains)
    while (chain.size() < 100000)
      chain.push_back(0.9 * chain.back() + noise(generator));
  const auto [stride, values] = autocorrelationOf(chains, 10);
  EXPECT_EQ(stride, 5);
  ASSERT_EQ(values.size(), 11);
  for (std::size_t i = 0; i < values.size(); ++i)
    EXPECT_NEAR(values[i], std::pow(0.9, i * stride), 0.025);
}

TEST(Mixing, RanksTellChainsApartButShareTies) {
  EXPECT_THAT(rankHistograms(Chains{{1, 2, 3, 6}, {4, 5, 7, 8}}, 2),
              ElementsAre(ElementsAre(1.5, 0.5), ElementsAre(0.5, 1.5)));
  EXPECT_THAT(rankHistograms(Chains{{0, 1, 1}, {1, 1, 0}}, 5), Each(Each(DoubleNear(1, 1e-12))));
}

TEST(Mixing, EnvelopeKeepsExcursions) {
  const auto runs = envelopeOf(std::vector<double>{1, 9, 2, NAN, NAN, NAN}, 2);
  EXPECT_EQ(runs[0]->low, 1);
  EXPECT_EQ(runs[0]->high, 9);
  EXPECT_FALSE(runs[1]);
}

TEST(Mixing, Correlation) {
  EXPECT_NEAR(correlationOf(Chains{{1, 2}, {3, NAN}}, Chains{{1, 3}, {2, 7}}), 0.5, 1e-12);
}

TEST(Survival, CensoredValuesStayAtRiskThroughTheirTime) {
  const auto steps =
      kaplanMeier(std::vector<double>{4, 1, 2, 2, 2, 7}, {false, false, true, false, false, true});
  ASSERT_EQ(steps.size(), 3);
  EXPECT_EQ(steps[1].time, 2);
  EXPECT_DOUBLE_EQ(steps[1].survival, 5.0 / 6 * 3 / 5);
  EXPECT_DOUBLE_EQ(steps[2].survival, 0.25);
}

} // namespace
} // namespace lacewing::runtime
