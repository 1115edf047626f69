#include "compiler/codegen/RowOrder.h"
#include "test/unit/codegen/Targets.h"
#include "test/unit/ir/RandomExpressions.h"
#include "test/unit/model/Differences.h"

#include <gmock/gmock.h>

namespace lacewing::test {
namespace {

using namespace ir;
using Kind = RandomExpressions::Kind;
using Access = RandomExpressions::Access;
using Values = std::vector<double>;

/// On both sides of each length at which the emitter changes its strategy.
constexpr std::array kCounts{1, 3, 4, 7, 8, 15, 16, 17, 33, 499, 500, 1003};

Values run(Backend &backend, const Loop &loop, const Values &memory,
           const runtime::Selection &selection = {}) {
  runtime::Routine routine;
  routine.add(backend.compile(loop), selection);
  backend.finish();
  runtime::State state(memory, memory.size(), {0, 0});
  routine.run(state);
  return {state.memory(), state.memory() + memory.size()};
}

/// Its operations do not magnify rounding, so that two ways of computing it must agree.
Expr stableExpression(RandomExpressions &source, Kind kind) {
  const std::vector ops{Op::Add, Op::Sub,  Op::Mul,      Op::Mul,      Op::Neg,      Op::Abs,
                        Op::Max, Op::Tanh, Op::Softplus, Op::Logistic, Op::NormalCdf};
  const Expr value = source.grow(2, ops, [&] { return source.leaf(kind); }).expr;
  return source.below(3) > 0
             ? value
             : make(Op::Select, {less(source.leaf(kind), 0.7), value, source.leaf(kind)});
}

/// For each count, with ordinary values and then with zeros, infinities and NaN among them.
void forEachPlate(const std::function<void(RandomExpressions &, Kind)> &check) {
  for (const int count : kCounts)
    for (const Kind kind : {Kind::Real, Kind::Wild}) {
      SCOPED_TRACE(testing::Message() << "count " << count << ", wild " << (kind == Kind::Wild));
      RandomExpressions source(2 * count + (kind == Kind::Wild ? 1 : 0), count);
      check(source, kind);
    }
}

class NativeLoop : public OnEachTarget {
protected:
  testing::AssertionResult matchesInterpreter(const Loop &loop, const RandomExpressions &source,
                                              const runtime::Selection &selection = {}) {
    Interpreter interpreter;
    return areClose(run(jit, loop, source.memory, selection),
                    run(interpreter, loop, source.memory, selection), 1e-9);
  }
};

TEST_P(NativeLoop, EveryOperationMatches) {
  for (const int count : {3, 61, 503})
    for (const Op op : opsBetween(Op::Add, count < 500 ? Op::NoncentralTQuantile : Op::LogGamma)) {
      RandomExpressions source(static_cast<int>(op), count);
      std::vector<Expr> operands;
      for (int k = 0; k < info(op).arity; ++k)
        operands.push_back(source.access(Kind::Wild, Access::Contiguous));
      const Expr place = source.access(Kind::Real, Access::Contiguous);
      EXPECT_TRUE(matchesInterpreter({count, {store(place[0], make(op, operands))}}, source))
          << info(op).name << ", count " << count;
    }
}

TEST_P(NativeLoop, RandomExpressionsHaveTheirDirectValues) {
  forEachPlate([&](RandomExpressions &source, Kind kind) {
    const auto sample =
        source.grow(4, opsBetween(Op::Add, Op::LogGamma), [&] { return source.leaf(kind); });
    const Expr cells = source.access(Kind::Real, Access::Contiguous)[0];
    const Values memory = run(jit, {source.count, {store(cells, sample.expr)}}, source.memory);
    for (std::int64_t k = 0; k < source.count; ++k)
      if (const std::optional<double> expected = sample.at(k)) {
        ASSERT_TRUE(isClose(memory[cells.wholeAt(k)], *expected, 1e-9)) << "instance " << k;
      }
  });
}

TEST_P(NativeLoop, StoresMatch) {
  forEachPlate([&](RandomExpressions &source, Kind kind) {
    Loop loop{source.count};
    for (const Access how : {Access::Contiguous, Access::Strided})
      loop.effects.push_back(
          {Effect::Kind::Store, source.access(Kind::Real, how), stableExpression(source, kind)});
    EXPECT_TRUE(matchesInterpreter(loop, source));
  });
}

TEST_P(NativeLoop, SumsAndScatteredAdditionsMatch) {
  forEachPlate([&](RandomExpressions &source, Kind kind) {
    Loop loop{source.count};
    for (const Access how :
         {Access::Uniform, Access::Contiguous, Access::Strided, Access::Table, Access::Stochastic})
      loop.effects.push_back(
          {Effect::Kind::Add, source.access(Kind::Real, how), stableExpression(source, kind)});
    // A second effect on one place, and one on its neighbour.
    for (const Cell shift : {0, 1})
      loop.effects.push_back(
          {Effect::Kind::Add, loop.effects[0].place, stableExpression(source, kind), shift});
    EXPECT_TRUE(matchesInterpreter(loop, source));
  });
}

TEST_P(NativeLoop, TwoWayTablesMatchWhenTheirRowsAreReordered) {
  constexpr int kRows = 3;
  for (const int columns : {320, 803})
    for (const bool rowsFirst : {false, true}) {
      const int count = kRows * columns;
      RandomExpressions source(columns, count);
      const auto cellsBy = [&](bool row) {
        const double first = source.access(Kind::Real, Access::Contiguous)[0].at(0);
        return tabulate(count, [&](std::int64_t k) {
          return first + static_cast<double>(rowsFirst ? (row ? k % kRows : k / kRows)
                                                       : (row ? k / columns : k % columns));
        });
      };
      const Expr value = make(
          Op::Softplus, {load(cellsBy(true)) * load(cellsBy(false)) + sequence(count, 0) / count});
      const Loop loop{count, {addTo(cellsBy(true), value), addTo(cellsBy(false), value)}};
      const OrderedLoop ordered = orderRows(loop, 8);
      EXPECT_EQ(strideOf(ordered.loop.effects[0].place[0], ordered.blocked, 8), Stride::Same);
      EXPECT_EQ(strideOf(ordered.loop.effects[1].place[0], ordered.blocked, 8), Stride::Next);
      EXPECT_TRUE(matchesInterpreter(loop, source));
    }
}

TEST_P(NativeLoop, SumsOfLogarithmsMatch) {
  forEachPlate([&](RandomExpressions &source, Kind kind) {
    const Expr positive = source.access(Kind::Positive, Access::Contiguous);
    const Expr any = source.access(kind, Access::Contiguous);
    const Expr weight = source.access(Kind::Real, Access::Uniform);
    Loop loop{source.count};
    // Products of the second and third leave the range of doubles at once.
    for (const Expr &term :
         {weight * log(positive) - positive, log(1e-200 * positive + 1e-200),
          make(Op::Log1p, {1e200 * positive}), make(Op::Log1p, {-1.0 / (1.01 + positive)}),
          log(any), log(-positive), log(min(abs(any), 2.0)), make(Op::Softplus, {any})})
      loop.effects.push_back({Effect::Kind::Add, source.access(Kind::Real, Access::Uniform), term});
    EXPECT_TRUE(matchesInterpreter(loop, source));
  });
}

TEST_P(NativeLoop, ListedLoopsMatch) {
  forEachPlate([&](RandomExpressions &source, Kind kind) {
    const Expr cells = source.access(Kind::Real, Access::Contiguous)[0];
    const Cell firstOwner = source.access(Kind::Real, Access::Uniform)[0].wholeAt(0);
    runtime::Selection selection;
    for (std::int32_t k = 0; k < source.count; ++k)
      if (k == 0 || source.below(4) > 0) {
        selection.instances.push_back(k);
        selection.owners.push_back(firstOwner + source.below(3));
      }
    const Loop recurrence{source.count,
                          {store(cells + 1.0, 0.5 * load(cells) + stableExpression(source, kind)),
                           addTo(owner(), stableExpression(source, kind)),
                           {Effect::Kind::Add, source.access(Kind::Real, Access::Uniform),
                            stableExpression(source, kind)}},
                          true};
    EXPECT_TRUE(matchesInterpreter(recurrence, source, selection));
  });
}

/// In a loop that is long enough to get the inline exponential.
Values exponentials(Jit &jit, Values arguments) {
  const std::int64_t given = std::ssize(arguments);
  const std::int64_t count = std::max<std::int64_t>(given, 1000);
  const Expr cells = sequence(count, 0);
  arguments.resize(2 * count);
  const Values memory =
      run(jit, {count, {store(cells + double(count), exp(load(cells)))}}, arguments);
  return {memory.begin() + count, memory.begin() + count + given};
}

TEST_P(NativeLoop, TheInlineExponentialIsWithinAFewUlp) {
  runtime::Random random(1, 0);
  Values arguments(20'000);
  std::ranges::generate(arguments, [&] { return 708 * std::pow(2 * random.uniform() - 1, 3); });
  const Values results = exponentials(jit, arguments);
  for (std::size_t k = 0; k < arguments.size(); ++k)
    ASSERT_NEAR(results[k] / std::exp(arguments[k]), 1, 4 * DBL_EPSILON) << arguments[k];
}

TEST_P(NativeLoop, TheInlineExponentialOverflowsUnderflowsAndKeepsNan) {
  EXPECT_TRUE(areClose(exponentials(jit, {0, 709.79, 711, 1e300, INFINITY, NAN}),
                       {1, INFINITY, INFINITY, INFINITY, INFINITY, NAN}, 0));
  EXPECT_THAT(exponentials(jit, {-746, -1e300, -INFINITY}), testing::Each(0));
  // A result below the least normal number may be flushed to zero.
  EXPECT_THAT(exponentials(jit, {-708.5, -709, -730}),
              testing::Each(testing::AllOf(testing::Ge(0), testing::Lt(DBL_MIN))));
}

TEST_P(NativeLoop, TheInlineExponentialIsFiniteUpToTheGreatestDouble) {
  EXPECT_TRUE(areClose(exponentials(jit, {709.4, 709.5, 709.78}),
                       {std::exp(709.4), std::exp(709.5), std::exp(709.78)}, 1e-15));
}

INSTANTIATE_TEST_SUITE_P(, NativeLoop, allTargets(), testing::PrintToStringParamName());

std::string assemblyOfLogarithms(InstructionSet instructions) {
  Jit jit({instructions});
  const Expr cells = sequence(100, 0);
  std::ignore = jit.compile({100, {store(cells + 100.0, log(load(cells)))}});
  return jit.assemblyText();
}

TEST(Assembly, UsesTheWidestRegistersAndTheirVectorFunctions) {
  using testing::AllOf, testing::HasSubstr, testing::Not;
  EXPECT_THAT(assemblyOfLogarithms(InstructionSet::Avx512),
              AllOf(HasSubstr("%zmm"), HasSubstr("_ZGVeN8v_log")));
  EXPECT_THAT(assemblyOfLogarithms(InstructionSet::Avx2),
              AllOf(HasSubstr("%ymm"), HasSubstr("_ZGVdN4v_log"), Not(HasSubstr("%zmm"))));
  EXPECT_THAT(assemblyOfLogarithms(InstructionSet::Baseline),
              AllOf(HasSubstr("_ZGVbN2v_log"), Not(HasSubstr("%ymm"))));
}

} // namespace
} // namespace lacewing::test
