#include "compiler/scrutiny/Ridges.h"

#include "compiler/analysis/Hierarchy.h"
#include "compiler/analysis/Shape.h"
#include "compiler/scrutiny/Sandbox.h"
#include "runtime/math/FarMass.h"
#include "runtime/math/Regression.h"
#include "runtime/math/Vectors.h"

#include <fmt/core.h>

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;
using runtime::Summary;

/// The width of a ridge over its length must be under the first, or under the second if only one of
/// its parameters reaches the end of its prior.
constexpr double kNarrow = 0.1;
constexpr double kVeryNarrow = 0.003;

/// A top-level parameter whose posterior spreads over much of a vague prior.
struct Loose {
  /// Among the summaries.
  std::size_t index;
  /// Its posterior variance over that of its prior. Along a ridge that the data leave alone, these
  /// add up to about 1.
  double share;
  /// On the unconstrained scale.
  double sd;
};

std::vector<Loose> findLoose(const Dependence &dependence, std::span<const Cell> cells,
                             std::span<const Summary> summaries, std::span<const double> values) {
  // Of 95% of the posterior, on the unconstrained scale.
  constexpr double kWideRange = 8;
  constexpr double kWideRangeOfLogarithm = 6;
  constexpr double kRangeInSd = 3.92;
  // That of the usual dnorm(0, 0.01), or nearly.
  constexpr double kVagueSd = 9.5;
  constexpr double kLeastShare = 0.01;
  constexpr std::size_t kMostTried = 100;
  const Program &program = dependence.program;
  const UnknownSet top = findTopLevel(dependence);
  std::optional<runtime::State> state;
  std::vector<Loose> found;
  for (std::size_t k = 0, tried = 0; k < cells.size() && tried < kMostTried; ++k) {
    const Cell cell = cells[k];
    const int unknown = dependence.unknownAt(cell);
    if (!top.contains(unknown) || program.unknowns[unknown].space != Space::Real)
      continue;
    const runtime::Interval interval = intervalOf(program, cell);
    const double low = interval.unconstrain(summaries[k].q025);
    const double high = interval.unconstrain(summaries[k].q975);
    const double range = std::abs(high - low);
    if (!(range > (interval.unbounded() ? kWideRange : kWideRangeOfLogarithm)))
      continue;
    ++tried;
    if (!state)
      state.emplace(Sandbox(dependence).stateAt(values));
    const std::vector<Density> prior = priorOf(dependence, unknown);
    const auto logPrior = [&](double u) {
      const runtime::Interval::Image image = interval.constrain(u);
      (*state)[cell] = image.value;
      return logDensityOf(prior, *state) + image.logSlope;
    };
    const double fall = 2 * logPrior((low + high) / 2) - logPrior(low) - logPrior(high);
    (*state)[cell] = values[cell];
    if (const double share = 4 * fall / (kRangeInSd * kRangeInSd);
        share > kLeastShare &&
        (!interval.unbounded() || range / kRangeInSd > kVagueSd * std::sqrt(share)))
      found.push_back({k, share, range / kRangeInSd});
  }
  return found;
}

bool onlyPriorsBound(std::span<const Loose> members, double width) {
  constexpr double kLeastTotal = 0.25;
  double total = 0;
  for (const Loose &member : members)
    total += member.share;
  return total > kLeastTotal && width < (members.size() > 1 ? kNarrow : kVeryNarrow);
}

Fault faultOfRidge(const Program &program, std::span<const Cell> cells, bool converged) {
  return {
      cells.size() > 1
          ? fmt::format("{} are not identified, as the data determine only a combination of them "
                        "and the rest is their priors",
                        listOf(program, cells))
          : fmt::format("{} is not identified, as the data determine only its combination with "
                        "other unknowns and the rest is its prior",
                        listOf(program, cells)),
      converged ? "fix or drop one of them, or monitor only combinations that the data determine"
                : "fix or drop one of them, or make their combination a parameter"};
}

/// The draws of some recorded cells, on the scale on which a sum or a product of them is linear.
class Cloud {
public:
  /// It takes the cells `first`, and then the other real ones.
  Cloud(const Sample &draws, std::vector<std::size_t> first, bool logarithms)
      : indices(std::move(first)) {
    constexpr std::size_t kMostColumns = 150;
    for (std::size_t k = 0; k < draws.cells.size() && indices.size() < kMostColumns; ++k)
      if (draws.isReal(k) && std::ranges::count(indices, k) == 0)
        indices.push_back(k);
    for (const std::size_t k : indices)
      columns.push_back(
          draws.deviations(k, [&](double x) { return logarithms ? std::log(std::abs(x)) : x; }));
  }

  struct Ridge {
    /// Among the recorded cells.
    std::set<std::size_t> members;
    /// Over its length.
    double width = 1;
  };

  [[nodiscard]] Ridge ridgeOf(std::size_t column) const {
    constexpr std::size_t kMostPartners = 8;
    constexpr double kAlong = 0.95;
    // A total that the model fixes has no width, and is meant.
    constexpr double kExact = 1e-7;
    const auto lengthOf = [&](std::size_t k) {
      return std::sqrt(runtime::dot(columns[k], columns[k]));
    };
    const runtime::Regression fit = runtime::regressForward(columns, column, kMostPartners);
    Ridge ridge{{}, fit.residual < kExact ? 1 : fit.residual};
    for (std::size_t k = 0; k < columns.size(); ++k)
      if (std::abs(runtime::cosineOf(columns[k], columns[column])) > kAlong)
        ridge.members.insert(indices[k]);
    // A predictor that explains only what the others leave is no part of it.
    for (std::size_t next = 0; const std::size_t k : fit.predictors)
      if (std::abs(fit.coefficients[next++]) * lengthOf(k) > kNarrow * lengthOf(column))
        ridge.members.insert(indices[k]);
    return ridge;
  }

private:
  std::vector<std::size_t> indices;
  std::vector<std::vector<double>> columns;
};

std::vector<Cell> cellsOf(const Sample &sample, const Cloud::Ridge &ridge) {
  std::vector<Cell> cells;
  for (const std::size_t k : ridge.members)
    cells.push_back(sample.cells[k]);
  return cells;
}

} // namespace

std::optional<Fault> findRidge(const Sample &sample, bool converged) {
  constexpr std::size_t kMostTried = 8;
  std::vector<Loose> loose = findLoose(sample.dependence, sample.cells, sample.assessment.summaries,
                                       sample.chains.cells(0));
  std::ranges::stable_sort(loose, std::greater(), &Loose::share);
  std::vector<std::size_t> suspects;
  for (const Loose &member : loose)
    if (suspects.size() < kMostTried && (!converged || member.index < sample.monitored))
      suspects.push_back(member.index);
  if (suspects.empty())
    return std::nullopt;
  for (const bool logarithms : {false, true}) {
    const Cloud cloud(sample, suspects, logarithms);
    for (std::size_t column = 0; column < suspects.size(); ++column) {
      const Cloud::Ridge ridge = cloud.ridgeOf(column);
      std::vector<Loose> members = loose;
      std::erase_if(members,
                    [&](const Loose &member) { return !ridge.members.contains(member.index); });
      if (onlyPriorsBound(members, ridge.width))
        return faultOfRidge(sample.dependence.program, cellsOf(sample, ridge), converged);
    }
  }
  return std::nullopt;
}

std::optional<Fault> findSlowRidge(const Sample &sample) {
  std::optional<std::size_t> slowest;
  for (std::size_t k = 0; k < sample.cells.size(); ++k)
    if (const auto &summaries = sample.assessment.summaries;
        sample.isReal(k) && (!slowest || summaries[k].essBulk < summaries[*slowest].essBulk))
      slowest = k;
  for (const bool logarithms : {false, true})
    if (const Cloud::Ridge ridge =
            slowest ? Cloud(sample, {*slowest}, logarithms).ridgeOf(0) : Cloud::Ridge{};
        ridge.width < kNarrow && ridge.members.size() > 1)
      return Fault{
          fmt::format("{} are not identified, or barely, as they move only together",
                      listOf(sample.dependence.program, cellsOf(sample, ridge))),
          "fix or drop one of them, centre the covariates, or make their combination a parameter"};
  return std::nullopt;
}

std::optional<Fault> findRidge(const Dependence &dependence, std::span<const Cell> monitored,
                               std::span<const Summary> summaries, std::span<const double> cells) {
  const Program &program = dependence.program;
  std::vector<Loose> loose = findLoose(dependence, monitored, summaries, cells);
  if (loose.empty())
    return std::nullopt;
  const Sandbox sandbox(dependence);
  runtime::State state = sandbox.stateAt(cells);
  double narrowest = 1;
  std::erase_if(loose, [&](const Loose &member) {
    const Cell cell = monitored[member.index];
    const std::vector<Density> densities = densitiesOf(dependence, {dependence.unknownAt(cell)});
    const runtime::Interval interval = intervalOf(program, cell);
    const auto at = [&](double offset) {
      state[cell] = interval.constrain(interval.unconstrain(cells[cell]) + offset).value;
      sandbox.refresh.run(state);
      return logDensityOf(densities, state);
    };
    const double here = at(0);
    const double sd =
        runtime::fitParabola([&](double offset) { return at(offset) - here; }, kNarrow * member.sd)
            .sd;
    state[cell] = cells[cell];
    // Effects always hold their own precision tightly.
    const bool isScale = std::ranges::any_of(densities, [&](const Density &density) {
      return !density.evidence &&
             density.origin != program.unknowns[dependence.unknownAt(cell)].origin &&
             Shape([&](const Expr &node) {
               return node.is(Op::Load) &&
                      dependence.involves({node}, {dependence.unknownAt(cell)});
             }).degree(density.value) > 2;
    });
    if (isScale || !(sd < kNarrow * member.sd))
      return true;
    narrowest = std::min(narrowest, sd / member.sd);
    return false;
  });
  if (!onlyPriorsBound(loose, narrowest))
    return std::nullopt;
  std::vector<Cell> ridge;
  for (const Loose &member : loose)
    ridge.push_back(monitored[member.index]);
  return faultOfRidge(program, ridge, true);
}

} // namespace lacewing
