#include "compiler/driver/Starts.h"

#include "compiler/codegen/LocalKernels.h"
#include "compiler/codegen/SumKernels.h"
#include "compiler/driver/Problems.h"
#include "runtime/math/Vectors.h"
#include "runtime/mcmc/Repair.h"
#include "runtime/model/Coordinates.h"

#include <algorithm>
#include <utility>

namespace lacewing {
namespace {

using namespace ir;
using runtime::addMultiple;
using runtime::scale;
using runtime::State;

/// `value` if it is within the bounds and not hard against them; otherwise a value that is.
Expr inside(const Expr &value, const Expr &lower, const Expr &upper, Space space) {
  const Expr number = select(less(abs(value), INFINITY), value, 0.0);
  if (space == Space::Whole)
    return min(max(floor(number), lower), upper);
  if (space != Space::Real)
    return value;
  const Expr margin = min(0.5, 0.25 * (upper - lower));
  return select(atMost(number, lower), lower + margin,
                select(atMost(upper, number), upper - margin, number));
}

/// Zero where the density is positive and its inequalities hold with a little to spare; otherwise
/// negative, and nearer zero the nearer they come. Squares let a conflict spread along a chain of
/// order constraints until there is room.
Density asPenalty(const Density &density) {
  constexpr double kMargin = 0.01;
  // A term with no probability costs exactly as much as a count that is one too large, so that
  // either conflict can be passed on as the other.
  constexpr double kBreach = 0x1p-12;
  const Expr possible = both(density.domain, density.support);
  Expr penalty =
      select(possible, select(less(abs(density.value), INFINITY), 0.0, 1 + kBreach), kBreach);
  for (const Expr &condition : conjuncts(possible)) {
    const bool compares = condition.is(Op::Less) || condition.is(Op::LessEqual);
    const bool whole = compares && condition[0]->range.whole && condition[1]->range.whole;
    Expr gap = select(condition, 0.0, 1.0);
    if (compares || condition.is(Op::Equal))
      gap = compares ? max(0.0, condition[0] - condition[1] + (whole ? 0 : kMargin))
                     : condition[0] - condition[1];
    penalty = penalty + min(square(gap), 1e100);
  }
  return {density.origin, density.count, density.node, -penalty};
}

/// The first instance at which the density is not positive.
std::optional<std::int64_t> findImpossible(const Density &density, const State &state) {
  const std::vector<double> values = evaluate(density.guarded(), density.count, state);
  const auto found =
      std::ranges::find_if(values, [](double value) { return !std::isfinite(value); });
  return found == values.end() ? std::nullopt : std::optional(found - values.begin());
}

} // namespace

Starts::Starts(const Dependence &dependence)
    : program(dependence.program), workshop(dependence, interpreter),
      totals(findFixedTotals(dependence)), refresh(workshop.compile(dependence.stored)),
      density(workshop.total(program.densities)), spaces(program.cellSpaces()) {}

void Starts::drawStatesBy(const Summation &summation) {
  if (!summation.unknowns.empty())
    drawStates.append(SumKernels(workshop, summation).drawing());
}

void Starts::setCentres(State &state, std::span<const double> given) {
  std::vector<Computation> plates = program.computations;
  for (Computation plate : program.centres) {
    const auto byCell = [&](std::span<const double> values) {
      return tabulate(plate.count, [&](std::int64_t k) { return values[plate.target.wholeAt(k)]; });
    };
    if (!given.empty())
      plate.value = select(less(abs(byCell(given)), INFINITY), byCell(given), plate.value);
    plate.value = inside(plate.value, byCell(program.bounds.lower), byCell(program.bounds.upper),
                         spaces[plate.target.wholeAt(0)]);
    plates.push_back(std::move(plate));
  }
  std::vector<bool> wanted(program.cellCount());
  for (Cell cell = 0; cell < program.cellCount(); ++cell)
    wanted[cell] = program.roles[cell] == Role::Parameter;
  workshop.compile(neededFor(plates, wanted)).run(state);
  meetTotals(state);
  workshop.compile(workshop.dependence.throughCuts()).run(state);
  refresh.run(state);
}

/// Shares out what each sum lacks among its cells, as far as their bounds allow.
void Starts::meetTotals(State &state) const {
  for (std::size_t sum = 0; sum < totals.sums.size(); ++sum) {
    const std::span<const Cell> cells = totals.sums[sum];
    double lacking = totals.totals[sum];
    for (const Cell cell : cells)
      lacking -= state[cell];
    for (std::size_t turn = 0; turn < 64 * cells.size() && lacking != 0; ++turn) {
      const Cell cell = cells[turn % cells.size()];
      const double share = lacking / static_cast<double>(cells.size() - turn % cells.size());
      const double wanted =
          state[cell] +
          (spaces[cell] == Space::Whole ? std::copysign(std::ceil(std::abs(share)), share) : share);
      // A real value goes only half way to a bound.
      const double reach = spaces[cell] == Space::Whole ? 1 : 0.5;
      const double moved =
          std::clamp(wanted - state[cell], reach * (program.bounds.lower[cell] - state[cell]),
                     reach * (program.bounds.upper[cell] - state[cell]));
      state[cell] += moved;
      lacking -= moved;
    }
  }
}

bool Starts::repair(State &state) {
  constexpr int kMostSweeps = 1000;
  // Latent states are to blame more often than the parameters that they share.
  constexpr int kSweepsOfLatentStates = 12;
  drawStates.run(state);
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    UnknownSet suspects;
    for (const Density &plate : program.densities)
      if (findImpossible(plate, state))
        suspects.merge(workshop.dependence.unknownsIn(plate.roots()));
    if (suspects.empty())
      break;
    for (const int index : suspects) {
      const Unknown &unknown = program.unknowns[index];
      if (unknown.space == Space::Whole ||
          (unknown.space == Space::Real &&
           (sweep >= kSweepsOfLatentStates || unknown.members.size() > 4))) {
        if (!penalties.contains(index))
          penalties[index] = buildConditionals(workshop, {index}, unknown.members, asPenalty);
        runtime::repair(penalties.at(index), state);
      }
    }
    meetTotals(state);
    refresh.run(state);
  }
  return std::isfinite(density.evaluate(state));
}

void Starts::scatter(State &state, double logDensity, double widest) {
  runtime::Coordinates coordinates;
  for (const Unknown &unknown : program.unknowns)
    if (unknown.space != Space::Whole)
      coordinates.addAll(unknown.space, unknown.members, program.bounds);
  std::vector<double> centre(coordinates.size());
  std::vector<double> position(coordinates.size());
  coordinates.read(state, centre);
  const std::vector<double> before(state.memory(), state.memory() + program.cellCount());
  // Far enough for chains to disagree if they can, but not so far up an exponential that they
  // stick.
  const double least =
      logDensity - 100 - 2 * static_cast<double>(centre.size()) - std::abs(logDensity);
  std::vector<double> &waiting = unmirrored.at(scattered++ % unmirrored.size());
  std::vector<double> offsets = std::exchange(waiting, {});
  scale(offsets, -1);
  const bool mirrors = !offsets.empty();
  offsets.resize(centre.size());
  for (double radius = widest; radius > 1e-6; radius /= 3) {
    if (!mirrors || radius < widest / 100)
      std::ranges::generate(offsets, [&] { return 2 * state.random.uniform() - 1; });
    if (!mirrors)
      waiting = offsets;
    position = centre;
    addMultiple(position, radius, offsets);
    coordinates.write(position, state);
    meetTotals(state);
    refresh.run(state);
    if (const double value = density.evaluate(state); std::isfinite(value) && value > least)
      return;
  }
  std::ranges::copy(before, state.memory());
}

void Starts::fail(const State &state) const {
  const Density *culprit = &program.densities.front();
  std::int64_t instance = 0;
  for (const Density &plate : program.densities) {
    if (const std::optional<std::int64_t> broken = findImpossible(plate, state)) {
      culprit = &plate;
      instance = *broken;
    }
  }
  const Origin &origin = program.origins[culprit->origin];
  Diagnostic(problem::kNoStart, origin.range,
             program.arrays[origin.array].elementName(culprit->node.wholeAt(instance)),
             origin.distribution)
      .hint(
          "check that the model allows these data; if it does, give starting values with `--inits`")
      .raise();
}

State Starts::find(std::size_t memorySize, const runtime::Random &random,
                   std::span<const double> given, bool disperse) {
  constexpr std::ptrdiff_t kFewParameters = 100;
  const int attempts = std::ranges::count(program.roles, Role::Parameter) > kFewParameters ? 3 : 8;
  // The search has its own scratch, which the samplers must not inherit.
  std::size_t searchSize = workshop.memorySize();
  for (const Unknown &unknown : program.unknowns)
    searchSize += unknown.members.size();
  State state(program.values, searchSize, random);
  for (int attempt = 1;; ++attempt) {
    setCentres(state, given);
    if (std::isfinite(density.evaluate(state)) || repair(state))
      break;
    if (attempt == attempts)
      fail(state);
  }
  // Values that the user gave mark the basin to explore.
  if (disperse)
    scatter(state, state[density.result], given.empty() ? 1.5 : 0.2);
  return {{state.memory(), program.values.size()}, memorySize, state.random};
}

} // namespace lacewing
