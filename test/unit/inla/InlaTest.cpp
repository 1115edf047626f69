// Where there is no closed form, expected values are from quadrature on fine grids in R 4.2.
#include "compiler/driver/Fit.h"
#include "test/unit/ir/Compiling.h"

#include <gtest/gtest.h>

namespace lacewing::test {
namespace {

class Inla : public testing::Test {
protected:
  void fit(const std::string &relations, const Values &y, const std::string &monitors) {
    ir::Program program = compile(relations, {{{"y", vectorOf(y)}}});
    Warnings warnings;
    result = fitModel(program, {{Method::Inla}, {monitors}}, {}, warnings);
    EXPECT_TRUE(result.verdict.trusted) << result.verdict.text;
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

  Fit result;
};

std::string effectsModel(const std::string &likelihood) {
  return fmt::format(R"(mu ~ dnorm(0, 0.1)
                        tau ~ dgamma(2, 1.5)
                        for (i in 1:length(y)) {{ b[i] ~ dnorm(mu, tau); y[i] ~ {} }})",
                     likelihood);
}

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

} // namespace
} // namespace lacewing::test
