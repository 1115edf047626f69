#include "runtime/random/Variates.h"

#include "runtime/math/Limits.h"
#include "runtime/math/Special.h"
#include "test/unit/random/GoodnessOfFit.h"

#include <gmock/gmock.h>

#include <array>

namespace lacewing::runtime {
namespace {

using testing::Each;
using testing::IsNan;
using Pair = std::array<double, 2>;

class Variates : public testing::Test {
protected:
  Random random{1, 0};
};

/// The CDF within the bounds, given the log of either tail of the whole distribution.
template <typename LogTail>
auto truncated(LogTail logTail, double lower, double upper) {
  const double atLower = logTail(lower), atUpper = logTail(upper);
  const auto mass = [unit = std::max(atLower, atUpper)](double log) {
    return std::exp(log - unit);
  };
  return [=](double x) {
    return x < lower || x > upper
               ? kNaN
               : (mass(logTail(x)) - mass(atLower)) / (mass(atUpper) - mass(atLower));
  };
}

auto betaCdf(double a, double b) {
  return [=](double x) { return std::exp(logBetaCdf(a, b, x)); };
}

auto binomialCdf(double p, double n) {
  return [=](double k) { return k < 0 ? 0 : k >= n ? 1 : 1 - betaCdf(k + 1, n - k)(p); };
}

TEST_F(Variates, Gamma) {
  for (const double shape : {0.05, 0.7, 1.0, 3.5, 1e6}) {
    const auto cdf = [=](double x) { return std::exp(logGammaP(shape, x)); };
    EXPECT_TRUE(follows([&] { return drawGamma(random, shape); }, cdf)) << shape;
    EXPECT_TRUE(follows([&] { return std::exp(drawLogGamma(random, shape)); }, cdf)) << shape;
  }
}

TEST_F(Variates, LogGammaOfATinyShape) {
  // Near zero the CDF is x^a / Γ(a + 1).
  const auto cdf = [](double logX) {
    return std::exp(logX < -100 ? 0.001 * logX - logGamma(1.001)
                                : logGammaP(0.001, std::exp(logX)));
  };
  EXPECT_TRUE(follows([&] { return drawLogGamma(random, 0.001); }, cdf));
}

TEST_F(Variates, Beta) {
  for (const Pair shape : {Pair{0.5, 0.5}, {2, 7}, {0.03, 3}, {4000, 300}})
    EXPECT_TRUE(
        follows([&] { return drawBeta(random, shape[0], shape[1]); }, betaCdf(shape[0], shape[1])));
}

TEST_F(Variates, BetaAndDirichletOfTinyShapesPickAnEnd) {
  const std::array shapes{1e-5, 3e-5, 0.0};
  std::array<double, 3> shares{};
  double beta = 0, dirichlet = 0;
  for (int i = 0; i < 10'000; ++i) {
    const double x = drawBeta(random, shapes[0], shapes[1]);
    drawDirichlet(random, shapes, shares);
    ASSERT_TRUE(x > 0 && x < 1 && shares[0] > 0 && shares[2] == 0);
    beta += x;
    dirichlet += shares[0];
  }
  EXPECT_NEAR(beta, 2500, 170);
  EXPECT_NEAR(dirichlet, 2500, 170);
}

TEST_F(Variates, Poisson) {
  for (const double mean : {0.02, 3.0, 9.99, 10.0, 47.3, 1000.0, 1e6}) {
    const auto cdf = [=](double k) { return k < 0 ? 0 : std::exp(logGammaQ(k + 1, mean)); };
    EXPECT_TRUE(follows([&] { return drawPoisson(random, mean); }, cdf, 1, 300'000)) << mean;
  }
  EXPECT_EQ(drawPoisson(random, 0), 0);
}

TEST_F(Variates, Binomial) {
  for (const Pair at : {Pair{0.3, 1}, {0.4, 24}, {0.5, 20}, {0.93, 500}, {1e-9, 4e9}, {0.2, 5000}})
    EXPECT_TRUE(follows([&] { return drawBinomial(random, at[0], at[1]); },
                        binomialCdf(at[0], at[1]), 1, 300'000))
        << at[1];
  EXPECT_EQ(drawBinomial(random, 0, 7), 0);
  EXPECT_EQ(drawBinomial(random, 1, 7), 7);
  EXPECT_EQ(drawBinomial(random, 0.5, 0), 0);
}

TEST_F(Variates, HugeCountsAreNormal) {
  EXPECT_TRUE(follows([&] { return (drawPoisson(random, 9e14) - 9e14) / 3e7; }, normalCdf));
  EXPECT_TRUE(follows([&] { return (drawBinomial(random, 0.5, 4e14) - 2e14) / 1e7; }, normalCdf));
}

TEST_F(Variates, Category) {
  const std::array weights{0.0, 2.0, 0.0, 6.0, 0.0};
  std::array<int, 6> counts{};
  for (int i = 0; i < 10'000; ++i)
    ++counts[drawCategory(random, weights)];
  EXPECT_NEAR(counts[1], 2500, 170);
  EXPECT_EQ(counts[1] + counts[3], 10'000);
  EXPECT_EQ(drawCategory(random, Pair{0, 0}), 2U);
  EXPECT_EQ(drawCategory(random, Pair{2, -1}), 2U);
}

TEST_F(Variates, TruncatedNormal) {
  for (const Pair bounds : {Pair{-kInfinity, kInfinity},
                            {-0.5, 0.9},
                            {-1, 3},
                            {0, kInfinity},
                            {0.4, 2},
                            {0.6, 2.5},
                            {-kInfinity, -3},
                            {40, 40.01},
                            {1e3, kInfinity}}) {
    const auto logTail = [&](double x) { return logNormalCdf(bounds[0] > 0 ? -x : x); };
    EXPECT_TRUE(follows([&] { return drawTruncatedNormal(random, bounds[0], bounds[1]); },
                        truncated(logTail, bounds[0], bounds[1])))
        << bounds[0];
  }
  EXPECT_EQ(drawTruncatedNormal(random, 2, 2), 2);
  EXPECT_EQ(drawTruncatedNormal(random, 1e300, kInfinity), 1e300);
}

TEST_F(Variates, TruncatedGamma) {
  struct Case {
    double shape, lower, upper;
  };
  for (const Case at : {Case{3, -1, kInfinity},
                        {3, 2, 5},
                        {3, 900, kInfinity},
                        {500, 0, 2},
                        {0.001, 1e-30, 10},
                        {0.3, 0, 1e-8},
                        {1e4, 9990, 10'200},
                        {2, 1, 1.00001}}) {
    const auto logTail = [&](double x) {
      return at.lower > at.shape ? logGammaQ(at.shape, x) : logGammaP(at.shape, x);
    };
    EXPECT_TRUE(follows([&] { return drawTruncatedGamma(random, at.shape, at.lower, at.upper); },
                        truncated(logTail, at.lower, at.upper)))
        << at.shape << " from " << at.lower;
  }
}

TEST_F(Variates, TruncatedGammaOfANegativeShape) {
  // The integral of x^(-3/2) exp(-x) from x upwards, by parts.
  const auto logTail = [](double x) {
    return std::log(std::exp(-x) / std::sqrt(x) - std::exp(logGamma(0.5) + logGammaQ(0.5, x)));
  };
  EXPECT_TRUE(follows([&] { return drawTruncatedGamma(random, -0.5, 0.01, 4); },
                      truncated(logTail, 0.01, 4)));
}

TEST_F(Variates, TruncatedBeta) {
  struct Case {
    double a, b, lower, upper;
  };
  for (const Case at : {Case{2, 3, 0.3, 0.6},
                        {0.01, 0.02, 0.001, 0.9},
                        {900, 40, -1, 0.1},
                        {3, 2000, 0.5, 1},
                        {0.4, 5, 0, 1e-6},
                        {5, 0.4, 0.99, 2}}) {
    const auto logTail = [&](double x) {
      return at.lower >= 0.5 ? logBetaCdf(at.b, at.a, 1 - x) : logBetaCdf(at.a, at.b, x);
    };
    EXPECT_TRUE(follows([&] { return drawTruncatedBeta(random, at.a, at.b, at.lower, at.upper); },
                        truncated(logTail, at.lower, at.upper)))
        << at.a;
  }
}

TEST_F(Variates, DirichletHasBetaMargins) {
  for (const double scale : {0.2, 3.0}) {
    std::array<double, 4> shares{};
    const auto third = [&] {
      drawDirichlet(random, std::array{scale, 0.0, 2 * scale, 4 * scale}, shares);
      return shares[1] == 0 ? shares[2] : kNaN;
    };
    EXPECT_TRUE(follows(third, betaCdf(2 * scale, 5 * scale)));
  }
}

TEST_F(Variates, MultinomialHasBinomialMargins) {
  std::array<double, 4> counts{};
  const auto second = [&] {
    drawMultinomial(random, std::array{0.0, 3.0, 2.0, 5.0}, 60, counts);
    return counts[0] == 0 && counts[1] + counts[2] + counts[3] == 60 ? counts[1] : kNaN;
  };
  EXPECT_TRUE(follows(second, binomialCdf(0.3, 60), 1));
}

// The matrix tests project on v = (1, -2, 1), for which v' inverse(kMatrix) v = 10.
constexpr std::array<double, 9> kMatrix{2, 1, 0, 1, 2, 1, 0, 1, 2};
constexpr std::array<double, 3> kDirection{1, -2, 1};
constexpr double kVarianceAlong = 10;

TEST_F(Variates, WishartProjectsToChiSquared) {
  std::array<double, 9> matrix{};
  const auto projection = [&] {
    drawWishart(random, kMatrix, 2.5, matrix);
    double sum = 0;
    for (std::size_t i = 0; i < 3; ++i)
      for (std::size_t j = 0; j < 3; ++j)
        sum += matrix[3 * i + j] == matrix[3 * j + i]
                   ? kDirection[i] * matrix[3 * i + j] * kDirection[j]
                   : kNaN;
    return sum / kVarianceAlong;
  };
  EXPECT_TRUE(follows(projection, [](double x) { return std::exp(logGammaP(1.25, x / 2)); }));
}

TEST_F(Variates, CentredNormalProjectsToNormal) {
  std::array<double, 3> x{};
  const auto projection = [&] {
    drawCentredNormal(random, kMatrix, x);
    return (x[0] - 2 * x[1] + x[2]) / std::sqrt(kVarianceAlong);
  };
  EXPECT_TRUE(follows(projection, normalCdf));
}

TEST_F(Variates, InvalidParametersGiveNaN) {
  for (const double bad : {-1.0, kInfinity, kNaN}) {
    EXPECT_THAT(
        (std::array{drawGamma(random, bad), drawLogGamma(random, bad), drawBeta(random, 1, bad),
                    drawBeta(random, bad, 1), drawPoisson(random, bad),
                    drawBinomial(random, bad, 3), drawBinomial(random, 0.5, bad),
                    drawTruncatedNormal(random, bad, -2), drawTruncatedGamma(random, bad, 0, 1),
                    drawTruncatedBeta(random, 1, bad, 0, 1)}),
        Each(IsNan()));
    Pair out{};
    drawDirichlet(random, Pair{1, bad}, out);
    EXPECT_THAT(out, Each(IsNan()));
    out = {};
    drawMultinomial(random, Pair{2, bad}, 3, out);
    EXPECT_THAT(out, Each(IsNan()));
    out = {};
    drawCentredNormal(random, std::array{1.0, 0.0, 0.0, bad}, out);
    EXPECT_THAT(out, Each(IsNan()));
  }
  std::array<double, 9> matrix{};
  drawWishart(random, kMatrix, 2, matrix);
  EXPECT_THAT(matrix, Each(IsNan()));
}

} // namespace
} // namespace lacewing::runtime
