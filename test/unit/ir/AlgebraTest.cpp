#include "test/unit/ir/RandomExpressions.h"
#include "test/unit/model/Differences.h"

namespace lacewing::test {
namespace {

using namespace ir;
using Kind = RandomExpressions::Kind;

testing::AssertionResult holds(const Range &range, double value) {
  const double slack = std::isfinite(value) ? 1e-9 * std::max(1.0, std::abs(value)) : 0;
  if (value + slack >= range.lower && value - slack <= range.upper &&
      (!range.whole || value == std::floor(value)) && (!range.finite || std::isfinite(value)))
    return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << value << " is outside [" << range.lower << ", " << range.upper << "], whole "
         << range.whole << ", finite " << range.finite;
}

void expectValuesAndRangesKept(const std::vector<Op> &ops) {
  constexpr int kSeeds = 4000;
  int checked = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    RandomExpressions source(seed, 6);
    std::vector<Expr> leaves{1.0};
    for (int k = 0; k < 3; ++k)
      leaves.push_back(source.leaf(static_cast<Kind>(source.below(5))));
    const auto sample = source.grow(3, ops, [&] { return leaves[source.below(4)]; });
    const std::vector<double> values = source.valuesOf(sample.expr);
    for (std::int64_t k = 0; k < source.count; ++k)
      if (const std::optional<double> expected = sample.at(k)) {
        ASSERT_TRUE(isClose(values[k], *expected, 1e-9)) << "seed " << seed;
        ASSERT_TRUE(holds(sample.expr->range, values[k])) << "seed " << seed;
        ++checked;
      }
  }
  EXPECT_GT(checked, 2 * kSeeds);
}

TEST(Algebra, KeepsValuesAndRangesOfAnyExpression) {
  expectValuesAndRangesKept(opsBetween(Op::Add, Op::LogGamma));
}

TEST(Algebra, KeepsValuesAndRangesOfArithmeticAndLogic) {
  expectValuesAndRangesKept(opsBetween(Op::Add, Op::Select));
}

TEST(Algebra, KeepsValuesAndRangesOfLinksAndLogarithms) {
  expectValuesAndRangesKept({Op::Sub, Op::Sub, Op::Mul, Op::Div, Op::Neg, Op::Square, Op::Sqrt,
                             Op::Pow, Op::Exp, Op::Expm1, Op::Log, Op::Log, Op::Logistic,
                             Op::NormalCdf});
}

TEST(Algebra, FusesLinksWithLogarithms) {
  const Expr x = load(0.0, kFinite);
  EXPECT_EQ(log(exp(x)), x);
  EXPECT_EQ(log(1.0 - make(Op::Logistic, {x})), -make(Op::Softplus, {x}));
  EXPECT_EQ(log(1.0 - exp(x)), make(Op::Log1mExp, {x}));
}

TEST(Algebra, CancelsOnlyWhatIsFinite) {
  const Expr finite = load(0.0, kFinite);
  const Expr any = load(0.0);
  EXPECT_TRUE(make(Op::Sub, {finite, finite}).is(0));
  EXPECT_TRUE(make(Op::Sub, {any, any}).is(Op::Sub));
}

} // namespace
} // namespace lacewing::test
