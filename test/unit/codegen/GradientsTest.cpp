#include "compiler/ir/Interpreter.h"
#include "test/unit/codegen/Posterior.h"
#include "test/unit/codegen/Targets.h"

namespace lacewing::test {
namespace {

using Effects = Posterior::Effects;

/// Covariates x, responses y, counts, outcomes of 0 or 1, and groups from 1 to 5, each of length N.
Dataset makeData(int size) {
  runtime::Random random(size, 0);
  const auto fill = [&](const auto &draw) {
    Values values(size);
    std::ranges::generate(values, draw);
    return vectorOf(values);
  };
  const auto wholeBelow = [&](int limit) { return double(random.bits() % limit); };
  return {{{"N", vectorOf({double(size)})},
           {"x", fill([&] { return random.normal(); })},
           {"y", fill([&] { return random.normal(); })},
           {"count", fill([&] { return wholeBelow(6); })},
           {"outcome", fill([&] { return wholeBelow(2); })},
           {"group", fill([&] { return 1 + wholeBelow(5); })}}};
}

class NativeGradient : public OnEachTarget {
protected:
  void check(const std::string &relations, Effects effects = Effects::AsWritten) {
    for (const int size : {19, 503}) {
      SCOPED_TRACE(size);
      const ir::Program program = compile(relations, makeData(size));
      ir::Interpreter interpreter;
      Posterior interpreted(program, interpreter, effects);
      Posterior native(program, jit, effects);
      ASSERT_TRUE(native.isSmooth());
      const runtime::Rescaling &rescaling = native.model.rescaling;
      ASSERT_EQ(rescaling.effects.empty(), effects == Effects::AsWritten);
      for (std::int32_t k = 0; k < std::ssize(rescaling.effects); ++k)
        for (const ir::Cell cell : {rescaling.information + k, rescaling.linear + k})
          interpreted.state[cell] = native.state[cell] = 3 * native.state.random.uniform();

      Values position(native.model.coordinates.size());
      std::ranges::generate(position, [&] { return 0.4 * native.state.random.normal(); });
      const auto [value, gradient] = native.valueAndGradient(position);
      const auto [expectedValue, expectedGradient] = interpreted.valueAndGradient(position);
      EXPECT_TRUE(isClose(value, expectedValue, 1e-11));
      EXPECT_TRUE(areClose(gradient, expectedGradient, 1e-9));
      EXPECT_TRUE(native.gradientMatchesDifferences(position));
    }
  }
};

TEST_P(NativeGradient, RegressionsWithEachLink) {
  for (const char *link : {"ilogit", "phi", "icloglog"})
    check(fmt::format(R"(a ~ dt(0, 2, 4)
                         b ~ dunif(-2, 3)
                         for (i in 1:N) {{ outcome[i] ~ dbern({}(a + b * x[i])) }})",
                      link));
}

constexpr const char *kGroupedCounts = R"(
  mu ~ dnorm(0, 0.1)
  tau ~ dgamma(2, 3)
  for (j in 1:5) { b[j] ~ dnorm(mu, tau) }
  for (i in 1:N) { count[i] ~ dpois(exp(b[group[i]] + 0.2 * x[i])) })";

TEST_P(NativeGradient, GroupEffects) { check(kGroupedCounts); }

TEST_P(NativeGradient, RescaledGroupEffects) { check(kGroupedCounts, Effects::Rescaled); }

TEST_P(NativeGradient, ARecurrenceThroughStoredNodes) {
  check(R"(rho ~ dbeta(2, 3)
           start ~ dnorm(0, 2)
           level[1] <- start
           for (i in 2:N) {
             shock[i] <- rho * x[i]
             level[i] <- rho * tanh(level[i - 1]) + shock[i]
           }
           for (i in 1:N) { y[i] ~ dnorm(level[i], 2) })");
}

TEST_P(NativeGradient, LongAndRaggedSums) {
  check(R"(for (j in 1:N) { b[j] ~ dnorm(0, 2) }
           total <- sum(exp(b)) / N
           for (i in 1:N) { y[i] ~ dnorm(total + mean(b[1:(3 * group[i])]), 0.5) })");
}

TEST_P(NativeGradient, ASimplex) {
  check(R"(p ~ ddirch(c(2, 3, 1.5, 4, 2.5))
           for (i in 1:N) {
             group[i] ~ dcat(p)
             y[i] ~ dnormmix(c(-2, -1, 0, 1, 2), rep(2, 5), p)
           })");
}

TEST_P(NativeGradient, AWishartPrecisionAndItsInverse) {
  check(R"(Omega ~ dwish(diag(c(2, 3)), 4)
           Sigma <- inverse(Omega)
           for (j in 1:5) { b[j, 1:2] ~ dmnorm(c(0.5, -0.5), Omega) }
           for (i in 1:N) {
             y[i] ~ dnorm(b[group[i], 1] + b[group[i], 2] * x[i], 1 / Sigma[1, 1])
           })");
}

TEST_P(NativeGradient, SortedCutPoints) {
  for (const char *link : {"logit", "probit"})
    check(fmt::format(R"(for (j in 1:4) {{ unsorted[j] ~ dnorm(0, 0.5) }}
                         cuts <- sort(unsorted)
                         b ~ dnorm(0, 2)
                         for (i in 1:N) {{ group[i] ~ dordered.{}(b * x[i], cuts) }})",
                      link));
}

TEST_P(NativeGradient, TruncationAndRaggedNormalisers) {
  check(R"(mu ~ dnorm(0, 2) T(-1, )
           psi ~ dlnorm(0, 2)
           for (i in 1:N) {
             y[i] ~ dnorm(mu * x[i], psi) T(-5, 6)
             count[i] ~ dhyper(5 + group[i], 12, 10, psi)
           })");
}

INSTANTIATE_TEST_SUITE_P(, NativeGradient, allTargets(), testing::PrintToStringParamName());

} // namespace
} // namespace lacewing::test
