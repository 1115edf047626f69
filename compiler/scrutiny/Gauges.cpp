#include "compiler/scrutiny/Gauges.h"

#include "compiler/analysis/Hierarchy.h"
#include "compiler/analysis/Shape.h"
#include "compiler/analysis/Terms.h"
#include "compiler/scrutiny/Sandbox.h"

#include <fmt/core.h>

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;

bool isZerosTrick(const Origin &origin) { return origin.distribution == "dpois"; }

bool looksLikeATrick(const Program &program, const Origin &origin) {
  if (!isZerosTrick(origin) && origin.distribution != "dbern" &&
      !origin.distribution.starts_with("dbin"))
    return false;
  const Array &array = program.arrays[origin.array];
  const std::span<const Role> roles = program.rolesOf(array);
  const std::span<const double> values = program.valuesOf(array);
  for (std::size_t k = 0; k < roles.size(); ++k)
    if (roles[k] != Role::Undefined &&
        (roles[k] != Role::Data || values[k] != (isZerosTrick(origin) ? 0 : 1)))
      return false;
  return true;
}

bool isLinearInParameters(const Program &program, const Expr &expr) {
  return Shape([](const Expr &node) { return node.is(Op::Load); }).degree(expr) <= 1 &&
         std::ranges::all_of(loadsOf({expr}), [&](const Expr &access) {
           return program.roles[access[0].wholeAt(0)] == Role::Parameter;
         });
}

/// The log probability that `condition` keeps from being positive, if that is what it does.
std::optional<Expr> limitedBy(const Expr &condition, bool zeros) {
  if (!condition.is(Op::LessEqual) || condition[0].is(0) != zeros)
    return std::nullopt;
  if (zeros)
    return -condition[1];
  return condition[1].is(1) ? std::optional(log(condition[0])) : std::nullopt;
}

/// Some term of the prior is an unknown multiple of a logarithm.
bool hasUnknownShape(const Dependence &dependence, int unknown) {
  Contains own([&](const Expr &node) {
    return node.is(Op::Load) && dependence.involves({node}, {unknown});
  });
  TermCollector collect(std::ref(own), TermCollector::Products::Expand);
  return std::ranges::any_of(priorOf(dependence, unknown), [&](const Density &density) {
    return std::ranges::any_of(collect(density.value), [](const Term &term) {
      return (term.statistic.is(Op::Log) || term.statistic.is(Op::Log1p)) &&
             !term.coefficient.isData();
    });
  });
}

/// The one discrete unknown in `index`, if its prior gives it a value that takes the index
/// `beyond`. A prior with parents is taken to allow all values within its bounds, unless it is a
/// table.
std::optional<int> findStray(const Dependence &dependence, const Expr &index, double beyond) {
  const Program &program = dependence.program;
  const Terms terms = termsInUnknowns(index);
  std::optional<int> stray;
  Expr access;
  Expr slope;
  Expr constant = 0.0;
  for (const auto &[coefficient, statistic] : terms)
    if (statistic.is(1)) {
      constant = coefficient;
    } else if (stray || !statistic.is(Op::Load) || statistic->candidates) {
      return std::nullopt;
    } else {
      stray = dependence.unknownAt(statistic[0].wholeAt(0));
      std::tie(access, slope) = std::tie(statistic, coefficient);
    }
  if (!stray || *stray < 0 || program.unknowns[*stray].space != Space::Whole)
    return std::nullopt;
  const Cell cell = access[0].wholeAt(0);
  const double value = (beyond - constant.at(0)) / slope.at(0);
  if (!(value >= program.bounds.lower[cell] && value <= program.bounds.upper[cell]))
    return std::nullopt;
  for (const Density &density : priorOf(dependence, *stray))
    if (!nodesOf(density.roots(), Op::Subscript).empty() || !density.support.is(1))
      return std::nullopt;
  return stray;
}

} // namespace

Tricks liftTricks(Program &program) {
  Tricks tricks;
  for (Density &density : program.densities) {
    const Origin &origin = program.origins[density.origin];
    if (density.domain.is(1) || !looksLikeATrick(program, origin))
      continue;
    for (const Expr &condition : conjuncts(std::exchange(density.domain, 1.0)))
      if (const std::optional<Expr> limited = limitedBy(condition, isZerosTrick(origin));
          limited && !isLinearInParameters(program, condition[1] - condition[0]))
        tricks.push_back({density.origin, density.count, density.node, *limited});
      else
        density.domain = both(density.domain, condition);
  }
  return tricks;
}

Gauge gaugeOfTrick(const Program &program, const Density &trick) {
  constexpr double kTolerance = 0.002;
  constexpr double kRounding = 1e-9;
  const Origin &origin = program.origins[trick.origin];
  const bool zeros = isZerosTrick(origin);
  return {{trick.origin, trick.count, trick.node, less(kRounding, trick.value)},
          kTolerance,
          {fmt::format("the constant of the {} trick is too small, as the {} of {} {}",
                       zeros ? "zeros" : "ones", zeros ? "mean" : "probability", origin.target,
                       zeros ? "is negative" : "is over 1"),
           zeros ? "add a larger constant to the mean, or use dloglik, which needs none"
                 : "divide by a larger constant, or use dloglik, which needs none"}};
}

std::optional<Fault> findTightTrick(const Dependence &dependence, const Tricks &tricks,
                                    std::span<const double> cells) {
  if (tricks.empty())
    return std::nullopt;
  const Program &program = dependence.program;
  // The log likelihood of many parameters varies by about the root of half their number.
  const double margin = 8 + 2 * std::sqrt(std::ranges::count(program.roles, Role::Parameter));
  const runtime::State state = Sandbox(dependence).stateAt(cells);
  for (const Density &trick : tricks)
    if (std::ranges::max(evaluate(trick.value, trick.count, state)) > -margin)
      return Fault{fmt::format("the constant in the distribution of {} may be too small",
                               program.origins[trick.origin].target),
                   gaugeOfTrick(program, trick).fault.advice};
  return std::nullopt;
}

std::vector<Gauge> gaugesOfRounding(const Dependence &dependence, const UnknownSet &sampled) {
  constexpr double kTolerance = 0.01;
  const Program &program = dependence.program;
  std::vector<Gauge> gauges;
  for (const int index : sampled) {
    const Unknown &unknown = program.unknowns[index];
    const std::vector<Cell> &cells = unknown.members.cells;
    const auto [lower, upper] = intervalOf(program, cells[0]);
    if (lower != DBL_MIN || !hasUnknownShape(dependence, index))
      continue;
    const Expr x = load(column(cells));
    Expr held = both(less(0.0, x), less(x, 1e-300));
    if (unknown.space == Space::Real && upper < 1)
      held = max(held, less(1 - 1e-15, x));
    gauges.push_back(
        {{unknown.origin, std::ssize(cells), 0.0, held},
         kTolerance,
         {fmt::format("the shape of {0} is so small that rounding biases it, as a value of "
                      "{0} cannot be told from {1}",
                      program.nameOf(unknown), upper < 1 ? "0 or 1" : "0"),
          "bound the shape away from zero, or give the exact zeros a probability of their own"}});
  }
  return gauges;
}

std::vector<Gauge> gaugesOfIndices(const Dependence &dependence) {
  constexpr double kTolerance = 0.01;
  const Program &program = dependence.program;
  std::vector<Gauge> gauges;
  for (const Density &density : program.densities)
    for (const Expr &node : nodesOf({density.value}, Op::Subscript))
      for (const auto &[edge, beyond] : {std::pair(1.0, 0.0), {node[1].at(0), node[1].at(0) + 1}})
        if (const Range &range = node[0]->range; range.lower <= beyond && beyond <= range.upper)
          if (const std::optional<int> stray = findStray(dependence, node[0], beyond))
            gauges.push_back(
                {{density.origin, density.count, density.node, equal(node[0], edge)},
                 kTolerance,
                 {fmt::format(
                      "the prior of {} lets an index in {} leave its array, which cuts off the "
                      "posterior, as the index is at its limit of {}",
                      program.nameOf(program.unknowns[*stray]),
                      program.origins[density.origin].target, edge),
                  "make the array longer, or truncate the prior if that is what is meant"}});
  return gauges;
}

} // namespace lacewing
