// The tests that every distribution shares. Examples.h enrols them.
#include "compiler/bind/Distribution.h"
#include "compiler/ir/Interpreter.h"
#include "compiler/ir/Library.h"
#include "compiler/ir/Model.h"
#include "test/unit/codegen/Posterior.h"
#include "test/unit/stdlib/Examples.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numeric>
#include <set>

namespace lacewing::test {
namespace {

using testing::DoubleNear;

constexpr auto kDistribution = ir::Library::Kind::Distribution;
constexpr double kQuadratureError = 1e-5;
constexpr int kDraws = 10'000;

const ir::Library &library() {
  static const ir::Library standard;
  return standard;
}

const ast::Definition &definitionOf(const Example &example) {
  const ast::File file = parseRelations("x ~ " + example.call);
  const ast::Expr call = ir::flatten(file.model)[0].value;
  return *bind::candidatesFor(library(), call).at(example.overload);
}

bool takes(const Example &example, const std::string &space) {
  const ast::Definition *definition = &definitionOf(example);
  while (ir::hasClause(*definition, "means"))
    definition = bind::candidatesFor(library(), *ir::clauseArguments(*definition, "means")[0])[0];
  const auto spaces = ir::clauseArguments(*definition, "values");
  return !spaces.empty() && spaces[0]->name == space;
}

Dataset with(const std::string &name, DataArray array) {
  Dataset data = exampleArrays();
  data.arrays[name] = std::move(array);
  return data;
}

Dataset observed(const Example &example) {
  if (!example.extents.empty())
    return with("x", {example.extents, example.x});
  return with("x", takes(example, "definite") ? DataArray{{2, 2}, example.x} : vectorOf(example.x));
}

/// With "p" and "x", `dnorm(0, 1)` becomes `pnorm(x, 0, 1)`.
std::string asFunction(const std::string &prefix, const std::string &first, std::string call) {
  call.insert(call.find('(') + 1, call.ends_with("()") ? first : first + ", ");
  return prefix + call.substr(call.starts_with('d') ? 1 : 0);
}

Values evaluate(const std::string &prefix, const Example &example, const Values &points) {
  return computed(fmt::format("for (i in 1:length(at)) {{ out[i] <- {} }}",
                              asFunction(prefix, "at[i]", example.call)),
                  with("at", vectorOf(points)));
}

std::string truncation(double from, double to) {
  const auto written = [](double bound) { return std::isinf(bound) ? "" : fmt::to_string(bound); };
  return fmt::format("T({}, {})", written(from), written(to));
}

/// The probability of [from, to], from the density alone.
double mass(const ScalarExample &example, double from, double to) {
  const runtime::Interval interval{std::max(from, example.lower), std::min(to, example.upper)};
  Values points;
  Values weights;
  if (takes(example, "whole")) {
    for (int k = static_cast<int>(interval.lower); k <= std::min(interval.upper, 200.0); ++k)
      points.push_back(k);
    weights.assign(points.size(), 1);
  } else {
    // The trapezium rule, after a substitution that makes both tails fall doubly exponentially.
    constexpr double kStep = 0.002;
    for (int k = -2200; k <= 2200; ++k) {
      const double u = std::sinh(k * kStep);
      const runtime::Interval::Image image =
          interval.unbounded() ? runtime::Interval::Image{std::sinh(u), std::cosh(u)}
                               : interval.constrain(u);
      points.push_back(image.value);
      weights.push_back(kStep * std::cosh(k * kStep) * std::abs(image.slope));
    }
  }
  const Values densities = evaluate("d", example, points);
  return std::inner_product(weights.begin(), weights.end(), densities.begin(), 0.0);
}

std::vector<Values> simulate(const Example &example, const std::string &bounds = "",
                             int count = kDraws) {
  ir::Program program = compile("x ~ " + example.call + bounds, exampleArrays());
  std::ranges::copy(program.draws, std::back_inserter(program.computations));
  ir::Interpreter interpreter;
  const runtime::Routine draw = compilePlates(interpreter, program.computations);
  runtime::State state(program.values, program.values.size(), {1, 0});
  const double *x = &state[arrayNamed(program, "x").base];
  std::vector<Values> draws;
  for (int k = 0; k < count; ++k) {
    draw.run(state);
    draws.emplace_back(x, x + example.x.size());
  }
  return draws;
}

/// A call in which the positive unknown `theta` has taken the place of one number, less its sign.
struct Loosened {
  std::string call;
  std::string number;
};

std::vector<Loosened> loosenEachParameter(const std::string &call) {
  constexpr const char *kNumber = "0123456789.";
  std::vector<Loosened> found;
  for (std::size_t point = call.find('.', call.find('(')); point != std::string::npos;
       point = call.find('.', point + 1)) {
    const std::size_t first = call.find_last_not_of(kNumber, point) + 1;
    const std::size_t size = call.find_first_not_of(kNumber, point) - first;
    found.push_back({std::string(call).replace(first, size, "theta"), call.substr(first, size)});
  }
  return found;
}

/// Checks the log density of a model at a value of its one unknown, and then its gradient. Says
/// whether it has one.
bool checkModel(const std::string &relations, const Dataset &data, const std::string &unknown,
                const Values &values, const testing::Matcher<double> &logDensity) {
  SCOPED_TRACE(relations);
  // Later passes drop the constants.
  const ir::Program bound = bindModel(parseRelations(relations), data, {Dialect::Jags});
  runtime::State state(bound.values, bound.values.size(), {1, 0});
  std::ranges::copy(values, &state[arrayNamed(bound, unknown).base]);
  ir::Interpreter interpreter;
  compilePlates(interpreter, bound.computations).run(state);
  double total = 0;
  for (const ir::Density &density : bound.densities)
    for (const double term : ir::evaluate(density.guarded(), density.count, state))
      total += term;
  EXPECT_THAT(total, logDensity);

  Posterior posterior(compile(relations, data), interpreter);
  if (!posterior.isSmooth())
    return false;
  EXPECT_TRUE(posterior.gradientMatchesDifferences(posterior.positionOf(unknown, values)));
  return true;
}

/// The same with each parameter as the unknown. Lists those that have no gradient.
std::vector<std::string> checkParameters(const Example &example, const std::string &bounds,
                                         const testing::Matcher<double> &logDensity) {
  std::vector<std::string> rough;
  for (const auto &[call, number] : loosenEachParameter(example.call))
    if (!checkModel(fmt::format("theta ~ dhalfflat(); x ~ {} {}", call, bounds), observed(example),
                    "theta", {std::stod(number)}, logDensity))
      rough.push_back(number);
  return rough;
}

std::vector<Example> allExamples() {
  std::vector<Example> all = densityExamples();
  std::ranges::copy(scalarExamples(), std::back_inserter(all));
  std::ranges::copy(multivariateExamples(), std::back_inserter(all));
  return all;
}

bool hasGenerator(const ast::Definition &definition) {
  return std::ranges::any_of(
      std::array{"draw", "quantile", "logcdf", "logsurvival"},
      [&](const char *name) { return ir::findAssignment(definition, name) != nullptr; });
}

TEST(Library, EveryDistributionHasAnExample) {
  std::set<const char *> enrolled;
  for (const Example &example : allExamples())
    enrolled.insert(definitionOf(example).range.text().data());
  for (const ObservableExample &example : observableExamples())
    enrolled.insert(definitionOf({example.call}).range.text().data());
  for (const std::string &name : library().names(kDistribution))
    for (const ast::Definition *definition : library().findAll(kDistribution, name))
      EXPECT_TRUE(enrolled.contains(definition->range.text().data()))
          << definition->range.text() << " has no row in Examples.h";
  for (const Example &example : densityExamples())
    EXPECT_FALSE(hasGenerator(definitionOf(example))) << example << " needs the tests of draws";
}

TEST(ObservableFunctions, AllowOnlyTheirValue) {
  for (const auto &[call, value, impossible] : observableExamples()) {
    EXPECT_TRUE(areClose(computed("out ~ " + call), {value}, 1e-12)) << call;
    EXPECT_EQ(evaluate("d", {call}, {value, impossible}), (Values{1, 0})) << call;
  }
}

TEST(Library, AliasesLeadToTheSameDefinition) {
  for (const auto kind : {kDistribution, ir::Library::Kind::Function})
    for (const std::string &name : library().names(kind)) {
      const ast::Definition &definition = *library().find(kind, name, 0);
      for (const std::string &alias : definition.names) {
        const ast::Definition &found = *library().find(kind, alias, definition.parameters.size());
        // One with a condition may stand before another of the same name.
        EXPECT_TRUE(found.range.text() == definition.range.text() ||
                    !ir::clauseArguments(found, "when").empty())
            << alias;
      }
    }
}

class AnyDistribution : public testing::TestWithParam<Example> {};
class ScalarDistribution : public testing::TestWithParam<ScalarExample> {};
class MultivariateDistribution : public testing::TestWithParam<MultivariateExample> {};

TEST_P(AnyDistribution, LogDensityMatchesTheReference) {
  const Example &example = GetParam();
  const std::string relation = "out <- " + asFunction("logdensity.", "x", example.call);
  EXPECT_NEAR(computed(relation, observed(example))[0], example.logDensity, 1e-8);
}

TEST_P(AnyDistribution, GradientsMatchDifferences) {
  const Example &example = GetParam();
  std::vector<std::string> rough =
      checkParameters(example, "", DoubleNear(example.logDensity, 1e-8));
  // Without a child, x would be simulated and have no density.
  const double withChild = std::accumulate(example.x.begin(), example.x.end(), example.logDensity);
  if (!checkModel("x ~ " + example.call + "; z ~ dloglik(sum(x))", with("z", vectorOf({0})), "x",
                  example.x, DoubleNear(withChild, 1e-8)) &&
      !takes(example, "whole"))
    rough.emplace_back("x");
  EXPECT_EQ(fmt::to_string(fmt::join(rough, " ")), example.rough);
}

TEST_P(ScalarDistribution, MassIsOne) {
  EXPECT_NEAR(mass(GetParam(), -kInfinity, kInfinity), 1, kQuadratureError);
}

TEST_P(ScalarDistribution, CdfIsTheIntegralOfTheDensity) {
  const ScalarExample &example = GetParam();
  for (const double x : {example.x[0], example.x[0] + 0.5})
    EXPECT_NEAR(evaluate("p", example, {x})[0], mass(example, -kInfinity, x), kQuadratureError);
}

TEST_P(ScalarDistribution, NothingLiesOutsideTheSupport) {
  const ScalarExample &example = GetParam();
  const Values outside{std::max(example.lower - 1, -1e15), std::min(example.upper + 1, 1e15)};
  EXPECT_TRUE(areClose(evaluate("d", example, outside), {0, 0}, 1e-15));
  EXPECT_TRUE(areClose(evaluate("p", example, outside), {0, 1}, 1e-7));
}

TEST_P(ScalarDistribution, QuantileInvertsTheCdf) {
  const ScalarExample &example = GetParam();
  const double gap = takes(example, "whole") ? 1 : 0;
  for (const double probability : {0.001, 0.21, 0.5, 0.83, 0.999}) {
    const double quantile = evaluate("q", example, {probability})[0];
    const Values cdf = evaluate("p", example, {quantile - gap, quantile});
    EXPECT_LT(cdf[0], probability + 1e-9);
    EXPECT_GT(cdf[1], probability - 1e-9);
  }
}

TEST_P(ScalarDistribution, TruncationDividesByTheMassThatIsLeft) {
  const ScalarExample &example = GetParam();
  const double reach = takes(example, "whole") ? 1 : 0.25;
  for (const double from : std::set{-kInfinity, example.lower - 1, example.x[0] - reach})
    for (const double to : std::set{example.x[0] + reach, example.upper + 1, kInfinity}) {
      checkParameters(
          example, truncation(from, to),
          DoubleNear(example.logDensity - std::log(mass(example, from, to)), kQuadratureError));
    }
}

/// Compares draws within [lower, upper] with the CDF there. A right generator strays this far once
/// in 10,000 seeds.
void checkDraws(const ScalarExample &example, double lower, double upper, int count) {
  const std::string bounds = std::isinf(lower) && std::isinf(upper) ? "" : truncation(lower, upper);
  SCOPED_TRACE(bounds);
  Values draws;
  for (const Values &draw : simulate(example, bounds, count)) {
    ASSERT_GE(draw[0], std::max(example.lower, lower));
    ASSERT_LE(draw[0], std::min(example.upper, upper));
    draws.push_back(draw[0]);
  }
  std::ranges::sort(draws);
  Values points;
  Values shares;
  const double gap = takes(example, "whole") ? 1 : 0;
  const double from = std::isinf(lower) ? 0 : evaluate("p", example, {lower - gap})[0];
  const double to = std::isinf(upper) ? 1 : evaluate("p", example, {upper})[0];
  for (int rank = 0; rank < count; rank += count / 100) {
    points.push_back(draws[rank]);
    const auto reached = std::ranges::upper_bound(draws, draws[rank]) - draws.begin();
    shares.push_back(std::lerp(from, to, double(reached) / count));
  }
  EXPECT_TRUE(
      areClose(shares, evaluate("p", example, points), 2.23 * (to - from) / std::sqrt(count)));
}

TEST_P(ScalarDistribution, DrawsFollowTheCdf) {
  checkDraws(GetParam(), -kInfinity, kInfinity, kDraws);
}

TEST_P(ScalarDistribution, TruncatedDrawsFollowTheCdf) {
  constexpr int kFewerDraws = 300;
  const double x = GetParam().x[0];
  checkDraws(GetParam(), x, kInfinity, kFewerDraws);
  checkDraws(GetParam(), -kInfinity, x, kFewerDraws);
  checkDraws(GetParam(), x - 1, x + 1, kFewerDraws);
}

TEST_P(ScalarDistribution, CentreHasPositiveDensity) {
  const ir::Program program =
      compile("x ~ " + GetParam().call + "\n z ~ dloglik(x)", with("z", vectorOf({0})));
  std::vector<ir::Computation> plates = program.computations;
  std::ranges::copy(program.centres, std::back_inserter(plates));
  ir::Interpreter interpreter;
  runtime::State state(program.values, program.values.size(), {1, 0});
  compilePlates(interpreter, plates).run(state);
  EXPECT_GT(evaluate("d", GetParam(), {state[arrayNamed(program, "x").base]})[0], 1e-3);
}

TEST_P(MultivariateDistribution, DrawsHaveTheRightMoments) {
  const MultivariateExample &example = GetParam();
  const std::vector<Values> draws = simulate(example);
  const auto expectMean = [&](const auto &statistic, double expected) {
    double sum = 0;
    double squares = 0;
    for (const Values &x : draws) {
      sum += statistic(x) - expected;
      squares += std::pow(statistic(x) - expected, 2);
    }
    EXPECT_LE(std::abs(sum), 4.5 * std::sqrt(squares)) << "expected " << expected;
  };
  const Values &mean = example.mean;
  for (std::size_t i = 0; i < mean.size(); ++i) {
    expectMean([&](const Values &x) { return x[i]; }, mean[i]);
    for (std::size_t j = 0; j <= i; ++j)
      expectMean([&](const Values &x) { return (x[i] - mean[i]) * (x[j] - mean[j]); },
                 example.covariance[i + j * mean.size()]);
  }
}

constexpr auto kName = [](const auto &row) {
  std::string name = row.param.call.substr(0, row.param.call.find('('));
  std::ranges::replace(name, '.', '_');
  return fmt::format("{}_{}", name, row.index);
};
INSTANTIATE_TEST_SUITE_P(, AnyDistribution, testing::ValuesIn(allExamples()), kName);
INSTANTIATE_TEST_SUITE_P(, ScalarDistribution, testing::ValuesIn(scalarExamples()), kName);
INSTANTIATE_TEST_SUITE_P(, MultivariateDistribution, testing::ValuesIn(multivariateExamples()),
                         kName);

} // namespace
} // namespace lacewing::test
