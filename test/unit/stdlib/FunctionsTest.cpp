// Functions, observable functions and the other relations that have no density to integrate.
#include "compiler/ir/Interpreter.h"
#include "test/unit/codegen/Posterior.h"
#include "test/unit/stdlib/Examples.h"

namespace lacewing::test {
namespace {

struct Row {
  std::string text;
  Values expected;
  Dialect dialect = Dialect::Jags;
};

void expectValues(const std::string &arrow, const std::vector<Row> &rows) {
  for (const auto &[text, expected, dialect] : rows)
    EXPECT_TRUE(areClose(
        computed(std::string("out ").append(arrow).append(text), exampleMatrices(), dialect),
        expected, 1e-9))
        << text;
}

TEST(Functions, ScalarFunctionsMatchR) {
  expectValues("<-", {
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
  expectValues("<-", {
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
  expectValues("<-", {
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
  expectValues("<-", {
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

TEST(ObservableFunctions, ComputeAValueWhenUnobserved) {
  expectValues("~", {
                        {"dinterval(2, c(2, 3))", {0}},
                        {"dinterval(2.5, c(2, 3))", {1}},
                        {"dinterval(3.5, c(2, 3))", {2}},
                        {"dround(2.5, 0)", {2}},
                        {"dround(3.5, 0)", {4}},
                        {"dround(1.26, 1)", {1.3}},
                        {"dround(1260, -2)", {1300}},
                        {"dconstraint(2 < 3)", {1}},
                        {"dconstraint(3 < 2)", {0}},
                    });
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
