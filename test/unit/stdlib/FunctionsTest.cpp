// Functions, observable functions and the other relations that have no density to integrate.
#include "compiler/ir/Interpreter.h"
#include "test/unit/codegen/Posterior.h"
#include "test/unit/stdlib/Examples.h"

#include <numbers>

namespace lacewing::test {
namespace {

struct Row {
  std::string text;
  Values expected;
  Dialect dialect = Dialect::Jags;
};

void expectValues(const std::vector<Row> &rows) {
  for (const auto &[text, expected, dialect] : rows)
    EXPECT_TRUE(areClose(computed("out <- " + text, exampleArrays(), dialect), expected, 1e-9))
        << text;
}

TEST(Functions, ScalarFunctionsMatchR) {
  expectValues({
      {"pow(1.7, 2.5)", {3.7680989902}},
      {"cube(-1.7)", {-4.913}},
      {"logit(0.3)", {-0.84729786039}},
      {"expit(0.3)", {0.57444251681}},
      {"iprobit(0.3)", {0.61791142219}},
      {"cloglog(0.3)", {-1.0309304332}},
      {"icloglog(0.3)", {0.74072313401}},
      {"arcsin(0.3)", {0.30469265402}},
      {"arccos(0.3)", {1.2661036728}},
      {"arctan(0.3)", {0.29145679448}},
      {"arcsinh(0.3)", {0.29567304756}},
      {"arctanh(0.3)", {0.3095196042}},
      {"arccosh(1.7)", {1.1232309826}},
      {"lgamma(3.7)", {1.4280723267}},
      {"logfact(3.7)", {2.7364051463}},
      {"logbeta(2.5, 3.7)", {-3.4195435907}},
      {"logchoose(9, 4)", {4.836281907}},
      {"gammap(2.5, 1.7)", {0.3614300769}},
      {"log_expm1(c(0.3, 800))", {-1.0502256128, 800}},
      {"log_sum_exp(c(1000, 1001))", {1001.3132617}},
      {"sd(c(3, 1, 3, 2))", {0.95742710776}},
      {"var(c(3, 1, 3, 2))", {0.91666666667}},
  });
}

TEST(Functions, StepsFallOnTheRightSide) {
  expectValues({
      {"step(c(-0.1, 0, 2))", {0, 1, 1}},
      {"ceiling(c(-1.5, 2, 2.1))", {-1, 2, 3}},
      {"clamp(c(-4, 2.5, 7), 2, 3)", {2, 2.5, 3}},
      {"is_increasing(c(2, 3, 5))", {1}},
      {"is_increasing(c(2, 3, 3))", {0}},
      {"is_increasing(4)", {1}},
      {"near_one(50, 10)", {40}},
      {"near_one(50, 100)", {1}},
  });
}

TEST(Functions, ArrayFunctionsKeepOrderAndShape) {
  expectValues({
      {"mean(c(3, 1, 3, 2))", {2.25}},
      {"inprod(c(3, 2), c(5, 7))", {29}},
      {"rank(c(3, 1, 3, 2))", {3, 1, 4, 2}},
      {"rank(c(30, 10, 30, 20), 4)", {2}},
      {"ranked(c(30, 10, 30, 20), 2)", {20}},
      {"c(nrow(Q[1:2, ]), ncol(Q[1:2, ]))", {2, 3}},
      {"seq(2, 5)", {2, 3, 4, 5}},
      {"seq(0, 0.3, 0.1)", {0, 0.1, 0.2, 0.3}},
      {"seq(7, 2, -2)", {7, 5, 3}},
      {"diag(c(4, 5))", {4, 0, 0, 5}},
      {"diag(2)", {1, 0, 0, 1}},
      {"interp.lin(3, c(1, 2, 6), c(5, 7, 9))", {7.5}},
  });
}

TEST(Functions, DialectsDiffer) {
  expectValues({
      {"round(c(2.5, -2.5))", {3, -2}},
      {"round(c(2.5, -2.5))", {3, -3}, Dialect::Nimble},
      {"equals(2, 2 + c(0, 1e-15, 1e-7))", {1, 1, 0}},
      {"equals(2, 2 + c(0, 1e-7, 1e-5))", {1, 1, 0}, Dialect::Bugs},
      {"equals(2, 2 + c(0, 1e-15))", {1, 0}, Dialect::Nimble},
      {"interp.lin(0, c(1, 2, 6), c(5, 7, 9))", {5}},
      {"interp.lin(0, c(1, 2, 6), c(5, 7, 9))", {3}, Dialect::Bugs},
      // Two of three items from groups of four and five: 6 * 5 / 84.
      {"dhyper(2, 4, 5, 3, 1)", {5.0 / 14}},
      {"dhyper(2, 4, 3, 9, 1)", {5.0 / 14}, Dialect::Bugs},
  });
}

TEST(Functions, NimbleHasTheParametersOfR) {
  expectValues({
      {"pnorm(1.3, 0.7, 2.5)", {0.59483487170}, Dialect::Nimble},
      {"pnorm(1.3, sd = 2.5, mean = 0.7, lower.tail = FALSE)", {0.40516512830}, Dialect::Nimble},
      {"pnorm(1.3, 0.7, 2.5, 0, 1)", {std::log(0.40516512830)}, Dialect::Nimble},
      {"qnorm(log(0.4051651283), 0.7, 2.5, log.p = TRUE, lower.tail = FALSE)",
       {1.3},
       Dialect::Nimble},
      {"dbinom(4, 9, 0.3, log = TRUE)", {-1.76298403}, Dialect::Nimble},
      {"pt(1.3, 1)", {0.5 + std::atan(1.3) / std::numbers::pi}, Dialect::Nimble},
      {"besselK(1.3, 2.5)", {1.52269140074}},
      {"besselK(1.3, 2.5, expon.scaled = TRUE)", {5.58720648255}, Dialect::Nimble},
  });
}

TEST(Functions, DistributionFunctionsMapOverArrays) {
  expectValues({
      {"pnorm(c(0.5, -1.5), 0, 1)", {0.6914624613, 0.0668072013}},
      {"dpois(c(3, 1), c(2, 0.5))", {0.1804470443, 0.3032653299}},
      {"qbetabin(0.55, 1, 1, c(9, 19))", {5, 10}},
      {"pcat(c(1, 2), c(1, 3, 4))", {0.125, 0.5}},
  });
}

TEST(Functions, AVariableKeepsItsExtentsOfOne) {
  const Dataset data{{{"X", {{1, 3}, {4, 5, 6}}}}};
  EXPECT_EQ(computed("out <- c(dim(X), nrow(X), ncol(X), dim(X[, 2]))", data),
            (Values{1, 3, 1, 3, 1, 1}));
}

TEST(Functions, QuantilesOfCountsMatchR) {
  expectValues({
      {"c(qpois(0, 2.7), qpois(0.83, 2.7), qpois(0.3, 1e6))", {0, 4, 999475}},
      {"c(qbin(pbin(3, 0.3, 9), 0.3, 9), qbin(1, 0.3, 9))", {3, 9}},
      {"qnegbin(0.99, 0.4, 2.5)", {14}},
      {"c(qcat(0, c(0, 1, 3)), qcat(0.25, c(0, 1, 3)), qcat(1, c(1, 3, 0)))", {2, 2, 2}},
  });
}

// A is not symmetric: its rows are (2, 1) and (-3, 4).
TEST(Functions, LinearAlgebraMatchesWorkByHand) {
  const auto with = [](const std::string &text) {
    return text + "; A <- outer(c(2, -3), c(1, 0)) + outer(c(1, 4), c(0, 1))";
  };
  expectValues({
      {"chol(t(U) %*% U)", {1.5, 0, -0.4, 0.8}},
      {with("solve(A, c(4, 5))"), {1, 2}},
      {with("11 * inverse(A)"), {4, 3, -1, 2}, Dialect::Nimble},
      {with("logdet(A)"), {std::log(11)}, Dialect::Nimble},
      {with("forwardsolve(A, c(2, 5))"), {1, 2}},
      {with("backsolve(A, c(4, 8))"), {1, 2}},
      {"asCol(c(2, 3)) %*% asRow(c(5, 7))", {10, 15, 14, 21}},
      {"c(2, 3) %*% t(c(5, 7))", {10, 15, 14, 21}, Dialect::Nimble},
      {"(asRow(c(2, 3)) %*% asCol(c(5, 7)))[1, 1]", {31}},
      {"(c(1, 1) %*% P)[1, 2]", {1.8}},
      {"eigen(P)$values", {1.6 + std::sqrt(0.52), 1.6 - std::sqrt(0.52)}},
      {"eigen(P)$vectors %*% diag(eigen(P)$values) %*% t(eigen(P)$vectors)", {2, 0.6, 0.6, 1.2}},
      {with("prod(svd(A)$d)"), {11}},
      {"svd(Q[1:2, ])$u %*% diag(svd(Q[1:2, ])$d) %*% t(svd(Q[1:2, ])$v)",
       {-0.9, 0.3, 0.6, -0.8, 0.3, 0.5}},
      {"stick_breaking(c(0.5, 0.2, 1))", {0.5, 0.1, 0.4, 0}},
  });
}

TEST(Functions, MatrixGradientsMatchDifferences) {
  for (const std::string term :
       {"chol(t(A) %*% A) * P", "solve(A) * U", "log_determinant(A)", "cumsum(c(A)) * field"}) {
    Dataset data = exampleArrays();
    data.arrays["y"] = vectorOf({0});
    ir::Interpreter interpreter;
    Posterior posterior(compile("for (i in 1:2) { for (j in 1:2) { A[i, j] ~ dflat() } }\n"
                                "y ~ dloglik(sum(" +
                                    term + "))",
                                data),
                        interpreter);
    EXPECT_TRUE(posterior.isSmooth()) << term;
    EXPECT_TRUE(posterior.gradientMatchesDifferences({2, -3, 1, 4})) << term;
  }
}

/// The values that are left to a flat `t` once `y` is seen.
Values boundsGiven(const std::string &relations, double y) {
  const ir::Program program = compile(relations, {{{"y", vectorOf({y})}}});
  const ir::Cell t = arrayNamed(program, "t").base;
  return {program.bounds.lower[t], program.bounds.upper[t]};
}

TEST(ObservableFunctions, ConfineTheirArgumentWhenObserved) {
  const auto confines = [](const std::string &call, double y, const Values &expected) {
    return areClose(boundsGiven("t ~ dflat()\n y ~ " + call, y), expected, 1e-12);
  };
  EXPECT_TRUE(confines("dinterval(t, c(2, 3))", 0, {-kInfinity, 2}));
  EXPECT_TRUE(confines("dinterval(t, c(2, 3))", 1, {2, 3}));
  EXPECT_TRUE(confines("dinterval(t, c(2, 3))", 2, {3, kInfinity}));
  EXPECT_TRUE(confines("dround(t, 1)", 1.3, {1.25, 1.35}));
  EXPECT_TRUE(confines("dconstraint(t > 2 && t < 5)", 1, {2, 5}));
}

TEST(ImproperDistributions, AddOnlyWhatTheyAreGiven) {
  const std::string relations = "s ~ dflat()\n t ~ dhalfflat()\n y ~ dloglik(-s * s * t)";
  ir::Interpreter interpreter;
  Posterior posterior(compile(relations, {{{"y", vectorOf({7})}}}), interpreter);
  // The coordinate of t is its logarithm, which is also the log Jacobian.
  EXPECT_DOUBLE_EQ(posterior.valueAndGradient({-3, std::log(0.5)}).first, -4.5 + std::log(0.5));
  EXPECT_TRUE(areClose(boundsGiven(relations, 7), {0, kInfinity}, 1e-12));
}

} // namespace
} // namespace lacewing::test
