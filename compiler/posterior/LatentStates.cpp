#include "compiler/posterior/LatentStates.h"

#include "compiler/bind/Bounds.h"
#include "runtime/math/Special.h"

#include <algorithm>
#include <numeric>

namespace lacewing {
namespace {

using namespace ir;

constexpr Cell kNoState = -1;
constexpr Cell kManyStates = -2;
constexpr double kMostValues = 64;

/// The discrete parameter that each cell depends on, and those that ever meet another.
class StateFinder {
public:
  explicit StateFinder(const Program &program)
      : linked(program.cellCount()), behind(program.cellCount(), kNoState) {
    for (const Unknown &unknown : program.unknowns)
      for (const Cell cell : unknown.members.cells)
        behind[cell] = unknown.space == Space::Whole ? cell : kNoState;
    std::vector<bool> read = cellsRead(program.densities, program.cellCount());
    const std::vector<Computation> plates = neededFor(program.computations, read);
    for (const Stage &stage : schedule(plates)) {
      const Computation &plate = plates[stage.plate];
      const Reads reads(plate);
      for (const std::int32_t instance : stage.instancesOf(plate))
        plate.forEachWrite(
            instance, [&, state = stateOf(reads, instance)](Cell cell) { behind[cell] = state; });
    }
  }

  Cell stateOf(const Reads &reads, std::int64_t instance) {
    Cell found = kNoState;
    reads(instance, [&](Cell cell) {
      const Cell state = behind[cell];
      if (state == kNoState || state == found)
        return;
      for (const Cell met : {state, found})
        if (found != kNoState && met >= 0)
          linked[met] = true;
      found = found == kNoState ? state : kManyStates;
    });
    return found;
  }

  std::vector<bool> linked;

private:
  std::vector<Cell> behind;
};

/// A sum of logs, from which a part that is minus infinity can be taken out again.
struct LogProduct {
  double finite = 0;
  int zeros = 0;

  explicit LogProduct(std::span<const double> terms) {
    for (const double term : terms)
      if (std::isfinite(term))
        finite += term;
      else
        ++zeros;
  }
  [[nodiscard]] double without(const LogProduct &part) const {
    return zeros > part.zeros ? -INFINITY : finite - part.finite;
  }
};

/// Without an observation, a state may take any value that its prior allows.
runtime::CellBounds boundsOfPriors(Program priors) {
  std::erase_if(priors.densities, [](const Density &density) { return density.evidence; });
  absorbBounds(priors);
  return std::move(priors.bounds);
}

double logSum(double a, double b) {
  const auto [low, high] = std::minmax(a, b);
  return low == -INFINITY ? high : high + runtime::softplus(low - high);
}

} // namespace

LatentStates::LatentStates(const Study &study, const Program &fitted, const Likelihood &likelihood,
                           const JointDraws &draws)
    : stateOf(likelihood.cells.size(), kNoState) {
  if (std::ranges::count(fitted.unknowns, Space::Whole, &Unknown::space) == 0)
    return;
  program = compileAgain(study, {.asWritten = true});
  findTerms(likelihood, draws);
}

void LatentStates::findTerms(const Likelihood &likelihood, const JointDraws &draws) {
  std::map<std::pair<int, std::int64_t>, std::int64_t> observations;
  for (const auto [array, offset] : likelihood.observations)
    observations.try_emplace({array, offset}, std::ssize(observations));
  const runtime::CellBounds bounds = boundsOfPriors(program);
  StateFinder finder(program);
  for (const Density &density : program.densities) {
    const Reads reads(density);
    const Cell first = addComputedPlate(program, density.origin, density.count, density.guarded());
    for (std::int32_t k = 0; k < density.count; ++k) {
      const Cell state = finder.stateOf(reads, k);
      const auto found =
          observations.find({program.origins[density.origin].array, density.node.wholeAt(k)});
      if (state != kNoState && found != observations.end())
        stateOf[found->second] =
            stateOf[found->second] == kNoState || stateOf[found->second] == state ? state
                                                                                  : kManyStates;
      if (state >= 0)
        terms[state].push_back({first + k, found == observations.end() ? -1 : found->second});
    }
  }

  // A censored value's probability is not among these terms.
  const bool censored = std::ranges::any_of(program.origins, &Origin::censored);
  const std::vector<Cell> cells = cellsOf(program, draws);
  std::set<Cell> summed;
  for (std::size_t place = 0; place < cells.size(); ++place) {
    if (!terms.contains(cells[place]) || finder.linked[cells[place]] || censored)
      continue;
    const double most = bounds.upper[cells[place]];
    if (bounds.lower[cells[place]] < 0 || most >= kMostValues)
      continue;
    summed.insert(cells[place]);
    places.push_back(place);
    valueCount = std::max(valueCount, static_cast<std::size_t>(most) + 1);
  }
  std::set<Cell> left;
  for (Cell &state : stateOf)
    if (!summed.contains(state))
      if (const Cell own = std::exchange(state, kNoState); own >= 0)
        left.insert(own);
  // States that many observations share are like any other parameter.
  if (20 * left.size() > stateOf.size())
    unsummed = program.arrayOf(*left.begin()).name;
  for (auto &[state, own] : terms)
    std::ranges::stable_sort(own, {}, &Term::observation);
}

LatentStates::Sums::Sums(const LatentStates &all, std::size_t first, std::size_t count,
                         const JointDraws &layout)
    : latent(all), values(all.valueCount) {
  const std::span own = std::span(all.stateOf).subspan(first, count);
  std::vector<Cell> wanted;
  for (const Cell cell : std::set(own.begin(), own.end())) {
    if (cell < 0)
      continue;
    State &state = states.emplace_back(Terms{wanted.size()});
    for (const auto &[term, observation] : all.terms.at(cell)) {
      wanted.push_back(term);
      const std::size_t place = observation - first;
      if (observation < 0 || place >= count || own[place] != cell)
        continue;
      if (state.observations.empty() || state.observations.back().first != place)
        state.observations.emplace_back(place, Terms{wanted.size() - 1});
      state.observations.back().second.end = wanted.size();
    }
    state.terms.end = wanted.size();
  }
  if (!states.empty())
    evaluation.emplace(all.program, std::move(wanted), layout);
}

void LatentStates::Sums::apply(std::span<const double> draw, std::span<double> logLikelihoods) {
  if (states.empty())
    return;
  std::vector<double> changed(draw.begin(), draw.end());
  for (std::size_t value = 0; value < values.size(); ++value) {
    for (const std::size_t place : latent.places)
      changed[place] = static_cast<double>(value);
    const std::span<const double> row = evaluation->at(changed, 0);
    values[value].assign(row.begin(), row.end());
  }
  const auto productOf = [&](std::size_t value, Terms range) {
    return LogProduct(std::span(values[value]).subspan(range.first, range.end - range.first));
  };
  std::vector<LogProduct> wholes;
  for (const State &state : states) {
    wholes.clear();
    double total = -INFINITY;
    for (std::size_t value = 0; value < values.size(); ++value)
      total =
          logSum(total, wholes.emplace_back(productOf(value, state.terms)).without(LogProduct({})));
    for (const auto &[place, own] : state.observations) {
      double others = -INFINITY;
      for (std::size_t value = 0; value < values.size(); ++value)
        others = logSum(others, wholes[value].without(productOf(value, own)));
      logLikelihoods[place] = total - others;
    }
  }
}

} // namespace lacewing
