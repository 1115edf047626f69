#include "compiler/scrutiny/Impropriety.h"

#include "compiler/analysis/Hierarchy.h"
#include "compiler/codegen/Marginal.h"
#include "compiler/scrutiny/Sandbox.h"
#include "runtime/math/Regression.h"

#include <fmt/core.h>

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;
using runtime::State;

class FlatPriors {
public:
  FlatPriors(const Dependence &graph, UnknownSet improper, std::vector<Cell> probed,
             std::span<const double> values)
      : dependence(graph), program(graph.program), unknowns(std::move(improper)),
        cells(std::move(probed)), sandbox(graph),
        marginal(buildMarginal(sandbox.workshop, unknowns, summationAround(graph, unknowns))),
        start(values), state(sandbox.stateAt(values)) {}

  std::optional<Fault> findFault() {
    for (const Cell cell : cells)
      for (const double side : {1, -1})
        if (isOpen(cell, side) && levelsOff(cell, side))
          return Fault{fmt::format("the posterior is improper, as {} has a flat prior and the data "
                                   "do not rule out {}",
                                   program.cellName(cell),
                                   side > 0 ? "infinity" : "minus infinity"),
                       "give it a proper prior on the scale of plausible values"};
    for (const int unknown : unknowns)
      if (const std::optional<int> effects = findVanishingEffects(unknown))
        return Fault{fmt::format("the posterior is improper, as {} has a flat prior and puts "
                                 "infinite mass where {} has no spread",
                                 program.nameOf(program.unknowns[unknown]),
                                 program.nameOf(program.unknowns[*effects])),
                     "put a uniform or half-normal prior on the standard deviation instead"};
    if (const std::vector<Cell> ridge = findRidge(); !ridge.empty())
      return Fault{fmt::format("the posterior is improper, as {} have flat priors and the data "
                               "determine only a combination of them",
                               listOf(program, ridge)),
                   "drop one of them, or fix it at zero"};
    return std::nullopt;
  }

private:
  [[nodiscard]] bool isOpen(Cell cell, double side) const {
    return std::isinf(side > 0 ? program.bounds.upper[cell] : program.bounds.lower[cell]);
  }

  void restore() { std::ranges::copy(start, state.memory()); }

  double marginalAt(Cell cell, double value) {
    state[cell] = value;
    marginal.refresh.run(state);
    const double logDensity = marginal.density.evaluate(state);
    state[cell] = start[cell];
    return logDensity;
  }

  /// Further out rounding may end the density, but a fall there shows that its scale is just large.
  bool levelsOff(Cell cell, double side) {
    const double far = side * 1e7 * (1 + std::abs(start[cell]));
    const double level = marginalAt(cell, far);
    if (!std::isfinite(level) || !(std::abs(marginalAt(cell, 10 * far) - level) < 1e-2))
      return false;
    const double beyond = marginalAt(cell, 1e30 * far);
    return !std::isfinite(beyond) || beyond > level - 1;
  }

  /// The curvature of `prior` along one direction in the effects, and where its summit lies.
  std::pair<double, double> shapeOf(int effects, std::span<const Density> prior) {
    constexpr double kStep = 100;
    const std::vector<Cell> &own = program.unknowns[effects].members.cells;
    const auto at = [&](double step) {
      for (std::size_t k = 0; k < own.size(); ++k)
        state[own[k]] = start[own[k]] + (isOpen(own[k], 1) ? (k % 2 == 0 ? step : -step) : 0);
      sandbox.refresh.run(state);
      return logDensityOf(prior, state);
    };
    const double below = at(-kStep);
    const double above = at(kStep);
    const double curvature = 2 * at(0) - below - above;
    return {curvature, (above - below) / curvature};
  }

  /// Latent effects that close in on fixed values as `unknown` goes to infinity, which leaves the
  /// likelihood at a constant.
  std::optional<int> findVanishingEffects(int unknown) {
    const std::vector<Cell> &own = program.unknowns[unknown].members.cells;
    std::set<int> children;
    for (const Density &density : densitiesOf(dependence, {unknown})) {
      if (density.origin == program.unknowns[unknown].origin)
        continue;
      const auto child = std::ranges::find(program.unknowns, density.origin, &Unknown::origin);
      if (child == program.unknowns.end() ||
          !isPriorOf(dependence, density, int(child - program.unknowns.begin())))
        return std::nullopt;
      children.insert(int(child - program.unknowns.begin()));
    }
    const auto vanishes = [&](int effects, double near, double far) {
      const std::vector<Density> prior = priorOf(dependence, effects);
      const auto shapeAt = [&](double value) {
        for (const Cell cell : own)
          state[cell] = value;
        return shapeOf(effects, prior);
      };
      const auto [curvature, summit] = shapeAt(near);
      const auto [greater, same] = shapeAt(far);
      restore();
      return isOpen(program.unknowns[effects].members.cells[0], -1) && curvature > 0 &&
             greater > 100 * curvature && std::abs(summit - same) < 1e-6;
    };
    for (const double far : {30.0, -30.0})
      if (isOpen(own[0], far) && !children.empty() &&
          std::ranges::all_of(children, [&](int effects) {
            return vanishes(effects, far / 2, far) || vanishes(effects, far, 1e6 * far);
          }))
        return *children.begin();
    return std::nullopt;
  }

  /// The change in each term of `densities` over a small step in `cell`.
  std::vector<double> slopesIn(Cell cell, std::span<const Density> densities) {
    constexpr double kStep = 1e-4;
    std::vector<double> slopes;
    for (const double side : {1, -1}) {
      state[cell] = start[cell] + side * kStep;
      marginal.refresh.run(state);
      std::size_t next = 0;
      for (const Density &density : densities)
        for (const double term : evaluate(density.value, density.count, state))
          (side > 0 ? slopes.emplace_back() : slopes[next++]) += side * term;
    }
    state[cell] = start[cell];
    return slopes;
  }

  /// Cells that can change together with no change in any term.
  std::vector<Cell> findRidge() {
    constexpr double kMostWork = 2e6;
    constexpr double kFar = 300;
    const std::vector<Density> densities = densitiesOf(dependence, unknowns);
    std::vector<Cell> free = cells;
    std::erase_if(free, [&](Cell cell) { return !isOpen(cell, 1) || !isOpen(cell, -1); });
    double work = 0;
    for (const Density &density : densities)
      work += static_cast<double>(density.count) * std::pow(free.size(), 2);
    if (free.size() < 2 || work > kMostWork)
      return {};
    std::vector<std::vector<double>> slopes;
    for (const Cell cell : free)
      slopes.push_back(slopesIn(cell, densities));
    for (std::size_t first = 0; first < free.size(); ++first) {
      const runtime::Regression fit = runtime::regressForward(slopes, first, free.size());
      if (!(fit.residual < 1e-6))
        continue;
      std::vector<Cell> ridge{free[first]};
      for (const std::size_t k : fit.predictors)
        ridge.push_back(free[k]);
      const auto at = [&](double distance) {
        for (std::size_t k = 0; k < ridge.size(); ++k)
          state[ridge[k]] = start[ridge[k]] + distance * (k == 0 ? 1 : -fit.coefficients[k - 1]);
        marginal.refresh.run(state);
        const double logDensity = logDensityOf(densities, state);
        restore();
        return logDensity;
      };
      if (const double here = at(0); std::abs(at(kFar) + at(-kFar) - 2 * here) < 1e-6)
        return ridge;
    }
    return {};
  }

  const Dependence &dependence;
  const Program &program;
  UnknownSet unknowns;
  std::vector<Cell> cells;
  Sandbox sandbox;
  runtime::MarginalModel marginal;
  std::span<const double> start;
  State state;
};

} // namespace

bool hasFlatPrior(const Dependence &dependence, Cell cell) {
  const Program &program = dependence.program;
  const int index = dependence.unknownAt(cell);
  return index >= 0 && program.unknowns[index].space == Space::Real &&
         program.origins[program.unknowns[index].origin].improper &&
         std::isinf(program.bounds.upper[cell] - program.bounds.lower[cell]) &&
         priorOf(dependence, index).empty();
}

std::optional<Fault> findImpropriety(const Dependence &dependence, std::span<const double> cells) {
  constexpr std::size_t kMostCells = 60;
  const Program &program = dependence.program;
  UnknownSet unknowns;
  std::vector<Cell> flat;
  for (const Unknown &unknown : program.unknowns)
    for (const Cell cell : unknown.members.cells) {
      if (flat.size() == kMostCells || !hasFlatPrior(dependence, cell))
        break;
      unknowns.insert(dependence.unknownAt(cell));
      flat.push_back(cell);
    }
  if (flat.empty())
    return std::nullopt;
  return FlatPriors(dependence, std::move(unknowns), std::move(flat), cells).findFault();
}

} // namespace lacewing
