// Expected values are from the R package posterior 1.4, on the same draws.
#include "runtime/diagnostics/Summary.h"

#include "runtime/diagnostics/Ranks.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

namespace lacewing::runtime {
namespace {

using Draws = std::vector<std::vector<double>>;
using testing::IsNan;

/// The noise is from s = 48271 s mod (2^31 - 1) with s = 1 at first, which R can repeat exactly.
Draws autoregression(std::size_t chains, std::size_t length, double coefficient) {
  std::minstd_rand generator(1);
  Draws draws(chains, std::vector<double>(length));
  for (std::vector<double> &chain : draws) {
    double value = 0;
    for (double &draw : chain)
      draw = value = coefficient * value + (generator() / 2147483647.0 - 0.5);
  }
  return draws;
}

template <typename Function>
Draws mapped(Draws draws, Function function) {
  for (std::vector<double> &chain : draws)
    std::ranges::transform(chain, chain.begin(), function);
  return draws;
}

Summary summaryOf(const Draws &draws) {
  return summarise(std::vector<std::span<const double>>(draws.begin(), draws.end()));
}

void expectSummary(const Draws &draws, const Summary &expected) {
  const Summary actual = summaryOf(draws);
  for (const auto field : {&Summary::mean, &Summary::q025, &Summary::q50, &Summary::q975})
    EXPECT_NEAR(actual.*field, expected.*field, 1e-6 * expected.sd);
  for (const auto field :
       {&Summary::sd, &Summary::mcseMean, &Summary::essBulk, &Summary::essTail, &Summary::rhat})
    EXPECT_THAT(actual.*field, testing::NanSensitiveDoubleNear(
                                   expected.*field, std::fmax(1e-6 * expected.*field, 0)));
}

TEST(Summary, IndependentDraws) {
  expectSummary(autoregression(4, 1000, 0),
                {0.005777502431, 0.2898412035, -0.4757861389, 0.01265941631, 0.4720652901,
                 0.00442773927, 4188.107288, 4097.561803, 1.000651294});
}

TEST(Summary, CorrelatedDraws) {
  expectSummary(autoregression(4, 500, 0.8),
                {-0.006923238615, 0.4759178405, -0.9068036085, -0.02283674015, 0.9538333567,
                 0.03192670882, 222.9894516, 500.5782004, 1.013295287});
}

TEST(Summary, SlowChains) {
  expectSummary(autoregression(4, 1500, 0.998),
                {1.541119227, 5.08537471, -8.656603953, 0.7907066531, 12.15183866, 2.036966125,
                 6.973652667, 19.5161688, 1.567716758});
}

TEST(Summary, AntitheticChains) {
  expectSummary(autoregression(4, 400, -0.9),
                {-0.001114795915, 0.6619853403, -1.248883395, -0.004833760005, 1.290201849,
                 0.00924557648, 5126.591972, 513.7108865, 1.004189798});
}

TEST(Summary, OddLength) {
  expectSummary(autoregression(3, 101, 0.5),
                {0.005206780641, 0.3368310657, -0.5795909114, -0.009102628511, 0.6259802877,
                 0.03415232112, 93.96526698, 186.9683151, 1.01151788});
}

TEST(Summary, OneChain) {
  expectSummary(autoregression(1, 333, 0.3),
                {0.0055050106, 0.3047730045, -0.5152278903, -0.0158847219, 0.5611735323,
                 0.02381118473, 161.3440288, 221.5905521, 0.9973951381});
}

TEST(Summary, ShortChains) {
  expectSummary(autoregression(4, 9, 0.2), {0.1047020294, 0.3043556623, -0.5018507137, 0.0614776839,
                                            0.5536467379, 0.07608891557, 16, 16, 1.072943023});
}

TEST(Summary, ChainsTooShortForAnEffectiveSize) {
  expectSummary(autoregression(4, 5, 0.2),
                {0.06744229909, 0.3454479079, -0.507844927, 0.04480107168, 0.5591627806, kNaN, kNaN,
                 kNaN, 2.098731933});
}

TEST(Summary, Ties) {
  expectSummary(mapped(autoregression(4, 251, 0.6), [](double x) { return std::floor(3 * x); }),
                {-0.5009960159, 1.130118357, -3, -1, 2, 0.06885158971, 268.8909295, 454.4606434,
                 1.009536582});
}

TEST(Summary, Indicator) {
  expectSummary(mapped(autoregression(4, 300, 0.5), [](double x) { return x > 0.2 ? 1 : 0; }),
                {0.2825, 0.4504029333, 0, 0, 1, 0.02080027125, 468.8829312, kNaN, 1.008541295});
}

TEST(Summary, RareIndicator) {
  expectSummary(mapped(autoregression(4, 300, 0), [](double x) { return x > 0.49 ? 1 : 0; }),
                {0.009166666667, 0.09534261412, 0, 0, 0, 0.002710290725, 1237.491865, 1237.491865,
                 1.000116037});
}

TEST(Summary, HeavyTails) {
  expectSummary(mapped(autoregression(4, 300, 0.3), [](double x) { return 1 / x; }),
                {-2.642264315, 65.40798014, -50.05284799, -1.797357066, 29.86218949, 1.882564804,
                 1349.491019, 1207.513631, 1.005977539});
}

TEST(Summary, LargeMean) {
  expectSummary(mapped(autoregression(4, 500, 0.5), [](double x) { return 1e9 + x; }),
                {999999999.99804986, 0.3338890883, 999999999.39209437, 1000000000.0019125,
                 1000000000.632201, 0.01256949514, 690.5817304, 1076.480488, 1.00301598});
}

TEST(Summary, Constant) {
  expectSummary(mapped(autoregression(4, 50, 0), [](double x) { return 0.1 + 0 * x; }),
                {0.1, 0, 0.1, 0.1, 0.1, kNaN, kNaN, kNaN, kNaN});
}

TEST(Summary, ChainsStuckApartHaveInfiniteRhat) {
  Draws draws;
  for (const double value : {0.1, 0.2, 0.7})
    draws.emplace_back(400, value);
  EXPECT_EQ(summaryOf(draws).rhat, kInfinity);
  EXPECT_LT(summaryOf(draws).essBulk, 4);
}

TEST(Summary, DrawsThatAreNotFiniteLeaveDiagnosticsUndefined) {
  for (const double bad : {kInfinity, -kInfinity, kNaN}) {
    Draws draws = autoregression(2, 100, 0);
    draws[0][0] = draws[1][99] = bad;
    const Summary summary = summaryOf(draws);
    EXPECT_THAT(summary.mean, testing::NanSensitiveDoubleEq(bad));
    EXPECT_EQ(std::isnan(summary.q50), std::isnan(bad));
    EXPECT_THAT((std::vector{summary.mcseMean, summary.essBulk, summary.essTail, summary.rhat}),
                testing::Each(IsNan()));
  }
}

TEST(Summary, HandlesAlmostNoDraws) {
  EXPECT_THAT(summaryOf({}).mean, IsNan());
  EXPECT_THAT(summaryOf(Draws(2)).mean, IsNan());
  const Summary single = summaryOf(Draws(1, {2.5}));
  EXPECT_EQ(single.q975, 2.5);
  EXPECT_THAT(single.sd, IsNan());
}

TEST(Summary, SortsDrawsThatOneOutlierCrowdsTogether) {
  for (const double outlier : {1e3, -1e6, 1e300, kInfinity}) {
    std::vector<double> draws = autoregression(1, 3000, 0)[0];
    draws[17] = outlier;
    std::vector<double> sorted;
    for (const auto [value, index] : sortDraws(draws)) {
      EXPECT_EQ(value, draws[index]);
      sorted.push_back(value);
    }
    std::ranges::sort(draws);
    EXPECT_EQ(sorted, draws);
  }
}

TEST(Summary, CutsChainsToTheShortest) { EXPECT_EQ(summaryOf({{1, 2, 100}, {3, 6}}).mean, 3); }

} // namespace
} // namespace lacewing::runtime
