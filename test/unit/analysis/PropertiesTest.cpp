// What the analyses promise of any input. The lit tests check what they decide for given models.
#include "compiler/analysis/Blankets.h"
#include "compiler/analysis/Derivative.h"
#include "compiler/analysis/Terms.h"
#include "test/unit/ir/Compiling.h"
#include "test/unit/ir/RandomExpressions.h"
#include "test/unit/model/Differences.h"

namespace lacewing::test {
namespace {

using namespace ir;
using Kind = RandomExpressions::Kind;
using Access = RandomExpressions::Access;

TEST(Terms, SumBackToTheExpression) {
  const std::vector ops{Op::Add, Op::Sub,    Op::Mul,    Op::Mul, Op::Div,
                        Op::Neg, Op::Square, Op::Select, Op::Log, Op::Exp};
  for (int seed = 0; seed < 1500; ++seed) {
    SCOPED_TRACE(seed);
    RandomExpressions source(seed, 5);
    const Expr x = source.access(Kind::Positive, Access::Contiguous);
    const std::array leaves{x, x, source.leaf(Kind::Real), source.leaf(Kind::Whole)};
    const auto sample = source.grow(3, ops, [&] { return leaves.at(source.below(4)); });
    for (const auto products : {TermCollector::Products::Keep, TermCollector::Products::Expand}) {
      Contains involvesX(x);
      const Terms terms = TermCollector(std::ref(involvesX), products)(sample.expr);
      for (const Term &term : terms) {
        ASSERT_FALSE(involvesX(term.coefficient));
        ASSERT_EQ(std::ranges::count(terms, term.statistic, &Term::statistic), 1);
      }
      const Values sums = source.valuesOf(sumOf(terms));
      for (std::int64_t k = 0; k < source.count; ++k)
        if (const auto expected = sample.at(k); expected && std::isfinite(*expected)) {
          ASSERT_TRUE(isClose(sums[k], *expected, 1e-8));
        }
    }
  }
}

void expectDerivatives(const Expr &expr, const Values &memory, const std::vector<Expr> &leaves) {
  const auto valueOf = [](const Expr &of, const Values &cells) {
    return evaluate(of, 1, {cells, cells.size(), {0, 0}})[0];
  };
  const Values expected =
      differences([&](const Values &near) { return valueOf(expr, near); }, memory);
  for (const Expr &leaf : leaves)
    EXPECT_TRUE(
        isClose(valueOf(derivative(expr, leaf), memory), expected[leaf[0].wholeAt(0)], 1e-6));
}

TEST(Derivative, EachPartialMatchesDifferences) {
  for (const Op op : opsBetween(Op::Add, Op::NoncentralTQuantile)) {
    SCOPED_TRACE(info(op).name);
    Values at{2, 1.7, 0.4};
    at.resize(info(op).arity);
    at.back() = op == Op::Acosh ? 1.4 : (op == Op::Log1mExp ? -0.4 : 0.4);
    std::vector<Expr> operands;
    for (int cell = 0; cell < info(op).arity; ++cell)
      operands.push_back(load(cell, kFinite));
    const Expr node = make(op, operands);
    std::vector<Expr> smooth;
    for (std::size_t k = 0; k < operands.size(); ++k)
      if (partial(node, k))
        smooth.push_back(operands[k]);
    expectDerivatives(node, at, smooth);
    EXPECT_TRUE(op < Op::Exp || op > Op::BetaQuantile || !smooth.empty());
  }
}

TEST(Derivative, TheChainRuleMatchesDifferences) {
  const std::vector ops{Op::Add, Op::Sub,  Op::Mul,  Op::Neg,      Op::Square,  Op::Min,
                        Op::Sin, Op::Tanh, Op::Atan, Op::Softplus, Op::Logistic};
  for (int seed = 0; seed < 500; ++seed) {
    SCOPED_TRACE(seed);
    RandomExpressions source(seed, 1);
    const std::vector leaves{source.access(Kind::Real, Access::Uniform),
                             source.access(Kind::Positive, Access::Uniform)};
    const Expr expr = source.grow(4, ops, [&] { return leaves[source.below(2)]; }).expr;
    expectDerivatives(expr, source.memory, leaves);
  }
}

/// The densities and instances whose value changes when `cell` does.
std::vector<std::pair<int, std::int32_t>> termsMovedBy(const Dependence &dependence, Cell cell) {
  const Program &program = dependence.program;
  runtime::State state(program.values, program.values.size(), {1, 0});
  for (Cell other = 0; other < program.cellCount(); ++other)
    if (program.roles[other] == Role::Parameter)
      state[other] = state.random.uniform();
  Interpreter interpreter;
  const auto terms = [&] {
    compilePlates(interpreter, dependence.stored).run(state);
    std::vector<Values> values;
    for (const Density &density : program.densities)
      values.push_back(evaluate(density.value, density.count, state));
    return values;
  };
  const std::vector<Values> before = terms();
  state[cell] += 0.5;
  const std::vector<Values> after = terms();
  std::vector<std::pair<int, std::int32_t>> moved;
  for (int density = 0; density < std::ssize(before); ++density)
    for (std::int32_t k = 0; k < std::ssize(before[density]); ++k)
      if (before[density][k] != after[density][k])
        moved.emplace_back(density, k);
  return moved;
}

/// Colours all unknowns of a model of `y`, and checks that each term has one owner in a class.
std::size_t countColours(const std::string &relations) {
  Values y(70);
  std::ranges::generate(y, [next = 0.0]() mutable { return next += 0.1; });
  const Program program = compile(relations, {{{"y", vectorOf(y)}}});
  const Dependence dependence(program);
  CellLists members;
  for (const Unknown &unknown : program.unknowns)
    for (std::size_t k = 0; k < unknown.members.size(); ++k)
      members.add(unknown.members[k]);
  const std::vector<ColourClass> classes = Blankets(dependence).colour(members);
  std::vector<Cell> coloured;
  for (const ColourClass &colour : classes)
    for (std::int32_t member = 0; member < std::ssize(colour.members); ++member) {
      const Cell cell = coloured.emplace_back(colour.members[member][0]);
      for (const auto &[density, instance] : termsMovedBy(dependence, cell)) {
        const ColourClass::Touched &touched = colour.densities.at(density);
        EXPECT_EQ(std::ranges::count(touched.instances, instance), 1);
        const auto place = std::ranges::find(touched.instances, instance);
        EXPECT_EQ(touched.owners.at(place - touched.instances.begin()), member);
      }
    }
  EXPECT_TRUE(std::ranges::is_permutation(coloured, members.cells));
  return classes.size();
}

TEST(Blankets, IndependentEffectsShareOneColour) {
  EXPECT_EQ(countColours("for (i in 1:70) { x[i] ~ dnorm(0, 2); y[i] ~ dnorm(x[i], 3) }"), 1U);
}

TEST(Blankets, AChainAlternates) {
  EXPECT_EQ(countColours(R"(x[1] ~ dnorm(0, 2)
                            for (i in 2:70) { x[i] ~ dnorm(x[i - 1], 2) }
                            for (i in 1:70) { y[i] ~ dnorm(x[i], 3) })"),
            2U);
}

TEST(Blankets, MembersThatMeetInAStoredSumAllDiffer) {
  EXPECT_EQ(countColours("for (i in 1:70) { x[i] ~ dnorm(0, 2) }; y[1] ~ dnorm(sum(x), 3)"), 70U);
}

} // namespace
} // namespace lacewing::test
