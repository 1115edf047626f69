// Where there is no closed form, expected values are from quadrature, here or in R 4.2.
#include "compiler/driver/Fitter.h"
#include "runtime/math/Special.h"
#include "test/unit/ir/Compiling.h"

#include <Eigen/Core>
#include <Eigen/LU>
#include <gtest/gtest.h>

#include <numbers>
#include <random>

namespace lacewing::test {
namespace {

class Inla : public testing::Test {
protected:
  void fit(const std::string &relations, const Values &y, const std::string &monitors) {
    Warnings warnings;
    data.arrays.insert_or_assign("y", vectorOf(y));
    ir::Program program =
        compileProgram(parseRelations(relations), data, {}, warnings, {criteria, criteria});
    options.criteria = criteria;
    options.monitors = {monitors};
    Fitter fitter(std::move(program), options, warnings);
    fitter.run({});
    result = fitter.takeResult();
    ASSERT_FALSE(result.summaries.empty()) << result.verdict.text;
    EXPECT_EQ(result.verdict.trusted, trusted) << result.verdict.text;
  }

  [[nodiscard]] double logMarginalLikelihood() const {
    return result.inla.fit.logMarginalLikelihood;
  }

  [[nodiscard]] runtime::Summary summaryOf(const std::string &name) const {
    for (const auto &[element, summary] : result.summaries)
      if (element == name)
        return summary;
    return {};
  }

  /// The tolerance is in posterior sd.
  void expectMoments(const std::string &name, double mean, double sd, double tolerance) const {
    EXPECT_NEAR(summaryOf(name).mean, mean, tolerance * sd) << name;
    EXPECT_NEAR(summaryOf(name).sd, sd, tolerance * sd) << name;
  }

  Dataset data;
  FitOptions options{{Method::Inla}};
  bool criteria = false;
  bool trusted = true;
  Fit result;
};

std::string effectsModel(const std::string &likelihood) {
  return fmt::format(R"(mu ~ dnorm(0, 0.1)
                        tau ~ dgamma(2, 1.5)
                        for (i in 1:length(y)) {{ b[i] ~ dnorm(mu, tau); y[i] ~ {} }})",
                     likelihood);
}

const double kLogTwoPi = std::log(2 * std::numbers::pi);

double logNormal(double x, double mean, double variance) {
  return -(kLogTwoPi + std::log(variance) + (x - mean) * (x - mean) / variance) / 2;
}

Values normalDraws(std::size_t count) {
  std::mt19937 engine(1);
  std::normal_distribution normal;
  Values draws(count);
  for (double &draw : draws)
    draw = normal(engine);
  return draws;
}

/// The mass and moments of a density on a range, by the trapezoid rule.
struct Integral {
  double logMass, mean, sd;

  Integral(
      const std::function<double(double)> &logDensity, double from, double to,
      double (*transform)(double) = [](double x) { return x; }) {
    constexpr int kSteps = 400;
    double sums[3] = {};
    for (int k = 0; k < kSteps; ++k) {
      const double x = std::lerp(from, to, (k + 0.5) / kSteps);
      const double mass = std::exp(logDensity(x)) * (to - from) / kSteps;
      for (int power = 0; power < 3; ++power)
        sums[power] += mass * std::pow(transform(x), power);
    }
    logMass = std::log(sums[0]);
    mean = sums[1] / sums[0];
    sd = std::sqrt(sums[2] / sums[0] - mean * mean);
  }
};

TEST_F(Inla, IsExactForANormalMean) {
  fit("mu ~ dnorm(2, 0.5); for (i in 1:3) { y[i] ~ dnorm(mu, 3) }", {2.1, -0.4, 1.3}, "mu");
  const double mean = (0.5 * 2 + 3 * (2.1 - 0.4 + 1.3)) / 9.5;
  const double sd = 1 / std::sqrt(9.5);
  expectMoments("mu", mean, sd, 1e-6);
  EXPECT_NEAR(summaryOf("mu").q025, mean - 1.959964 * sd, 1e-4);
  EXPECT_NEAR(summaryOf("mu").q975, mean + 1.959964 * sd, 1e-4);
}

TEST_F(Inla, IntegratesOverThePrecisionOfNormalEffects) {
  fit(effectsModel("dnorm(b[i], 3)"), {2.1, -0.4, 1.3, 3.2, 0.6, 1.9, -1.1, 2.6}, "tau,mu,b");
  expectMoments("tau", 0.805024, 0.427308, 0.01);
  expectMoments("mu", 1.24453, 0.489084, 0.01);
  expectMoments("b[1]", 1.92762, 0.527696, 0.01);
}

TEST_F(Inla, IsCloseForPoissonCounts) {
  fit(effectsModel("dpois(exp(b[i]))"), {12, 7, 25, 9, 16, 31, 5, 14, 19, 11}, "tau,mu,b");
  expectMoments("tau", 2.34833, 1.00166, 0.03);
  expectMoments("mu", 2.55427, 0.244524, 0.03);
  expectMoments("b[7]", 1.82994, 0.36029, 0.03);
}

// Each group has a normal-gamma prior. One takes a grid, and more take a composite design.
TEST_F(Inla, MatchesNormalGammaPosteriors) {
  for (const int groups : {1, 6}) {
    constexpr int kSize = 160, kMeans = 4;
    const Values y = normalDraws(groups * kSize);
    fit(fmt::format(R"(for (g in 1:{}) {{
                         tau[g] ~ dgamma(3, 2)
                         for (j in 1:4) {{
                           mu[g, j] ~ dnorm(0, 2 * tau[g])
                           for (i in 1:40) {{ y[160 * g + 40 * j + i - 200] ~ dnorm(mu[g, j], tau[g]) }}
                         }}
                       }}
                       all <- sum(tau))",
                    groups),
        y, "tau,all");
    EXPECT_EQ(result.inla.fit.composite, groups > 1);
    double logMass = 0, mean = 0, variance = 0;
    const double shape = 3 + kSize / 2.0;
    for (int g = 0; g < groups; ++g) {
      const Eigen::Map<const Eigen::MatrixXd> own(&y[g * kSize], kSize / kMeans, kMeans);
      const double rate = 2 + (own.squaredNorm() - own.colwise().sum().squaredNorm() / 42) / 2;
      logMass += std::lgamma(shape) - std::lgamma(3) + 3 * std::log(2) - shape * std::log(rate) +
                 kMeans / 2.0 * std::log(2.0 / 42) - kSize / 2.0 * kLogTwoPi;
      mean += shape / rate;
      variance += shape / (rate * rate);
      const runtime::Summary tau = result.summaries[g].summary;
      EXPECT_NEAR(tau.mean, shape / rate, 0.005 * tau.sd);
      EXPECT_NEAR(tau.q975, runtime::gammaQuantile(shape, 0.975) / rate, 0.02 * tau.sd);
    }
    EXPECT_NEAR(logMarginalLikelihood(), logMass, 0.005);
    expectMoments("all", mean, std::sqrt(variance), 0.01);
  }
}

TEST_F(Inla, MatchesANormalWishartPosterior) {
  constexpr int kRows = 30;
  const Values y = normalDraws(2 * kRows);
  fit(R"(for (j in 1:2) { zero[j] <- 0; for (k in 1:2) { R[j, k] <- 1 + 2 * (j == k) } }
         W[1:2, 1:2] ~ dwish(R, 4)
         m[1:2] ~ dmnorm(zero, W)
         for (i in 1:30) { y[(2 * i - 1):(2 * i)] ~ dmnorm(m, W) })",
      y, "W");
  const Eigen::Map<const Eigen::MatrixXd> rows(y.data(), 2, kRows);
  const Eigen::Vector2d total = rows.rowwise().sum();
  const Eigen::Matrix2d prior{{3, 1}, {1, 3}};
  const Eigen::Matrix2d rate =
      prior + rows * rows.transpose() - total * total.transpose() / (kRows + 1);
  const auto logGamma2 = [](double k) { return std::lgamma(k / 2) + std::lgamma((k - 1) / 2); };
  constexpr double kFreedom = 4 + kRows;
  EXPECT_NEAR(logMarginalLikelihood(),
              logGamma2(kFreedom) - logGamma2(4) + 2 * std::log(prior.determinant()) -
                  kFreedom / 2 * std::log(rate.determinant()) - std::log(kRows + 1) -
                  kRows * std::log(std::numbers::pi),
              0.005);
  const Eigen::Matrix2d s = rate.inverse();
  expectMoments("W[1,2]", kFreedom * s(0, 1),
                std::sqrt(kFreedom * (s(0, 1) * s(0, 1) + s(0, 0) * s(1, 1))), 0.02);
}

// Three areas in a row and an island, whose effect is zero.
TEST_F(Inla, HoldsASpatialEffectToASumOfZero) {
  data.arrays.emplace("adj", vectorOf({2, 1, 3, 2}));
  data.arrays.emplace("weights", vectorOf({1, 1, 1, 1}));
  data.arrays.emplace("num", vectorOf({1, 2, 1, 0}));
  const Eigen::Vector4d y{1.5, -0.5, 3, 0.7};
  fit(R"(a ~ dflat()
         s[1:4] ~ car.normal(adj, weights, num, 2)
         for (i in 1:4) { y[i] ~ dnorm(a + s[i], 3) })",
      {y.begin(), y.end()}, "a,s");
  // In a, s[1] and s[2], with s[3] = -s[1] - s[2].
  const Eigen::Matrix<double, 4, 3> design{{1, 1, 0}, {1, 0, 1}, {1, -1, -1}, {1, 0, 0}};
  const Eigen::Matrix<double, 2, 3> gaps{{0, 1, -1}, {0, 1, 2}};
  const Eigen::Matrix3d covariance =
      (3 * design.transpose() * design + 2 * gaps.transpose() * gaps).inverse();
  const Eigen::Vector3d mean = covariance * 3 * design.transpose() * y;
  expectMoments("a", mean[0], std::sqrt(covariance(0, 0)), 1e-5);
  expectMoments("s[2]", mean[2], std::sqrt(covariance(2, 2)), 1e-5);
  expectMoments("s[3]", -mean[1] - mean[2], std::sqrt(covariance.bottomRightCorner(2, 2).sum()),
                1e-5);
  EXPECT_EQ(summaryOf("s[4]").mean, 0);
  EXPECT_EQ(summaryOf("s[4]").sd, 0);
}

TEST_F(Inla, GivesTheLaplaceApproximationOfAChiSquaredDensity) {
  constexpr double kFreedom = 200;
  const std::string model =
      "x ~ dflat(); y[1] ~ dloglik((200 / 2 - 1) * log(x + 50) - (x + 50) / 2); z <- x + 50";
  fit(model, {0}, "z");
  expectMoments("z", kFreedom, std::sqrt(2 * kFreedom), 1e-3);
  EXPECT_NEAR(logMarginalLikelihood(), std::lgamma(kFreedom / 2) + kFreedom / 2 * std::log(2),
              1e-4);
  // The mode lies 0.1 sd below the mean, which the check sees.
  options.strategy = runtime::Strategy::Gaussian;
  trusted = false;
  fit(model, {0}, "z");
  expectMoments("z", kFreedom - 2, std::sqrt(2 * (kFreedom - 2)), 1e-4);
}

TEST_F(Inla, EachStrategyIsCloserThanTheLast) {
  const Values y{3, 6, 4};
  const Integral exact(
      [&](double a) {
        double sum = logNormal(a, 0, 10);
        for (const double count : y)
          sum += Integral(
                     [&](double u) {
                       return logNormal(u, 0, 0.04) + count * (a + u) - std::exp(a + u);
                     },
                     -1.5, 1.5)
                     .logMass;
        return sum;
      },
      -1.5, 3.5);
  using enum runtime::Strategy;
  for (const auto &[strategy, least, most] :
       {std::tuple(Gaussian, 0.1, 0.2), {Simplified, 0.01, 0.04}, {Laplace, 0.0, 0.005}}) {
    options.strategy = strategy;
    trusted = strategy != Gaussian;
    fit("a ~ dnorm(0, 0.1); for (i in 1:3) { u[i] ~ dnorm(0, 25); y[i] ~ dpois(exp(a + u[i])) }", y,
        "a");
    const runtime::Summary a = summaryOf("a");
    const double error = (std::abs(a.mean - exact.mean) + std::abs(a.sd - exact.sd)) / exact.sd;
    EXPECT_GE(error, least);
    EXPECT_LE(error, most);
  }
}

// Given the precision, each cluster is an integral over its own effect.
TEST_F(Inla, IntegratesBinaryClustersAsQuadratureDoes) {
  constexpr int kClusters = 40, kSize = 8;
  const auto successes = [](int cluster) { return cluster % 5 + (cluster % 7 == 0 ? 3 : 0); };
  Values y;
  // A covariate too small to matter keeps the rows apart.
  for (int k = 0; k < kClusters * kSize; ++k)
    y.push_back(k % kSize < successes(k / kSize) ? 1 : 0);
  fit(R"(tau ~ dgamma(3, 2)
         for (g in 1:40) {
           u[g] ~ dnorm(-1, tau)
           for (i in 1:8) { y[8 * g + i - 8] ~ dbern(ilogit(u[g] + 1.0E-9 * i)) }
         })",
      y, "tau");
  const Integral exact(
      [&](double logTau) {
        std::map<int, int> counts;
        for (int cluster = 0; cluster < kClusters; ++cluster)
          ++counts[successes(cluster)];
        double sum = 3 * std::log(2) - std::lgamma(3) + 3 * logTau - 2 * std::exp(logTau);
        for (const auto &[ones, count] : counts)
          sum += count * Integral(
                             [&, r = ones](double u) {
                               return logNormal(u, -1, std::exp(-logTau)) + r * u -
                                      kSize * std::log1p(std::exp(u));
                             },
                             -12, 10)
                             .logMass;
        return sum;
      },
      -2.5, 3, [](double logTau) { return std::exp(logTau); });
  expectMoments("tau", exact.mean, exact.sd, 0.01);
  EXPECT_NEAR(logMarginalLikelihood(), exact.logMass, 0.02);
}

// Hundreds of readouts take their skewness from probes.
TEST_F(Inla, GivesManyMonotoneMonitorsWithoutDraws) {
  Values y;
  for (int k = 0; k < 300; ++k)
    y.push_back(8 + k % 30);
  fit(R"(for (i in 1:300) {
           b[i] ~ dflat(); y[i] ~ dpois(mu[i]); mu[i] <- exp(b[i]); wait[i] <- 1 / mu[i]
         })",
      y, "mu,wait[1]");
  // Each mu is gamma, with the count as its shape.
  for (std::size_t k = 0; k < y.size(); k += 7) {
    const runtime::Summary mu = result.summaries[k].summary;
    EXPECT_NEAR(mu.mean, y[k], 0.01 * mu.sd);
    EXPECT_NEAR(mu.sd, std::sqrt(y[k]), 0.01 * mu.sd);
    EXPECT_NEAR(mu.q025, runtime::gammaQuantile(y[k], 0.025), 0.03 * mu.sd);
  }
  EXPECT_NEAR(summaryOf("wait[1]").q025, 1 / runtime::gammaQuantile(8, 0.975), 0.002);
  for (const auto &[value, density] : result.inla.fit.marginals[20].density)
    EXPECT_NEAR(density, std::exp(27 * std::log(value) - value - std::lgamma(28)), 0.002);
}

TEST_F(Inla, CriteriaMatchThoseOfANormalMean) {
  const Values y{2.1, -0.4, 1.3, 0.2, 1.3, 1.3, 0.9, 1.7};
  criteria = true;
  fit("mu ~ dnorm(0, 0.5); for (i in 1:8) { y[i] ~ dnorm(mu, 3) }", y, "mu");
  const runtime::Criteria &found = result.inla.fit.criteria.value();
  const double variance = 1 / 24.5, mean = 3 * 8.4 * variance;
  double deviance = 0, waic = 0, logMass = logNormal(mean, 0, 2) - logNormal(0, 0, variance);
  for (std::size_t k = 0; k < y.size(); ++k) {
    const double others = 3 * (8.4 - y[k]) / 21.5, spread = 1 / 21.5 + 1 / 3.0;
    EXPECT_NEAR(found.logCpo[k], logNormal(y[k], others, spread), 1e-6);
    EXPECT_NEAR(found.pit[k], runtime::normalCdf((y[k] - others) / std::sqrt(spread)), 1e-6);
    deviance -= 2 * logNormal(y[k], mean, 1 / 3.0);
    waic += 18 * variance * ((y[k] - mean) * (y[k] - mean) + variance / 2) -
            2 * logNormal(y[k], mean, variance + 1 / 3.0);
  }
  EXPECT_NEAR(found.dicParameters, 24 * variance, 1e-6);
  EXPECT_NEAR(found.dic, deviance + 48 * variance, 1e-6);
  EXPECT_NEAR(found.waic, waic, 1e-6);
  EXPECT_NEAR(logMarginalLikelihood(), logMass - deviance / 2, 1e-6);
}

TEST_F(Inla, CpoIsTheRatioOfMarginalLikelihoods) {
  Values y{12, 7, 25, 9, 16, 31, 5, 14, 19, 11};
  criteria = true;
  fit(effectsModel("dpois(exp(b[i]))"), y, "tau");
  const double logCpo = result.inla.fit.criteria.value().logCpo.back();
  const double all = logMarginalLikelihood();
  y.pop_back();
  fit(effectsModel("dpois(exp(b[i]))"), y, "tau");
  EXPECT_NEAR(logCpo, all - logMarginalLikelihood(), 0.01);
}

TEST_F(Inla, GivesTheSameResultOnAnyNumberOfThreads) {
  Values y;
  for (int k = 0; k < 6000; ++k)
    y.push_back(5 + k * k % 11 + k % 4 * 3 + k % 9);
  const auto run = [&](int threads) {
    options.threads = threads;
    fit(R"(for (k in 1:2) { tau[k] ~ dgamma(1, 0.1) }
           for (g in 1:4) { u[g] ~ dnorm(2, tau[1]) }
           for (g in 1:4) { for (i in 1:1500) {
             v[i, g] ~ dnorm(u[g], tau[2]); y[4 * i + g - 4] ~ dpois(exp(v[i, g]))
           } })",
        y, "tau,u");
    return std::tuple(summaryOf("tau[1]").sd, summaryOf("u[2]").q975, logMarginalLikelihood());
  };
  EXPECT_EQ(run(1), run(3));
}

} // namespace
} // namespace lacewing::test
