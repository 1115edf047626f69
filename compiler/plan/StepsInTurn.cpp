#include "compiler/plan/StepsInTurn.h"

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;

/// Past this many values, a few slice evaluations cost less than trying them all.
constexpr double kMostEnumerated = 100;
/// Slice walks of one colour all wait for the longest, so a large plate does better by Metropolis.
constexpr std::size_t kMostSliced = 16;
/// So few values are not worth the gradients, when Gibbs steps serve the rest.
constexpr std::size_t kFewValues = 2;
/// But in a model this small, correlations cost more than gradients do.
constexpr std::size_t kSmallModel = 8;

class TurnPlanner {
public:
  explicit TurnPlanner(const StepMaker &steps)
      : maker(steps), dependence(steps.dependence), program(steps.program) {}

  [[nodiscard]] std::vector<Step> plan() const {
    std::vector<Step> steps;
    UnknownSet open = maker.all;
    std::erase_if(open, [&](int unknown) { return maker.totals.unknowns.contains(unknown); });
    for (const Summation::Group &group : maker.summation.groups)
      if (group.linked) {
        steps.emplace_back(SamplerKind::States, group.unknowns).summation =
            findSummation(dependence, group.unknowns);
        std::erase_if(open, [&](int unknown) { return group.unknowns.contains(unknown); });
      }
    std::map<SamplerKind, UnknownSet> chosen;
    for (const auto &[unknown, kind] : maker.asked) {
      chosen[kind].insert(unknown);
      open.erase(unknown);
    }
    choose(open, chosen);
    for (const auto &[kind, unknowns] : chosen) {
      if (kind == SamplerKind::Block || kind == SamplerKind::Nuts ||
          kind == SamplerKind::JointMetropolis)
        steps.push_back(maker.makeStep(kind, unknowns));
      else
        for (const int unknown : unknowns)
          addSingleSiteStep(kind, unknown, unknowns, steps);
    }
    for (const Space space : {Space::Real, Space::Whole})
      if (Step step = exchangeStep(space); !step.unknowns.empty())
        steps.push_back(std::move(step));
    return steps;
  }

private:
  /// Discrete unknowns that depend on each other and have few values between them. One at a time,
  /// they might never get from one possible combination to another.
  [[nodiscard]] UnknownSet enumeratedWith(int unknown, const UnknownSet &enumerated) const {
    const UnknownSet group = dependence.connectedTo({unknown}, enumerated);
    double combinations = 1;
    for (const int member : group)
      combinations *= std::pow(maker.valueCount(member), static_cast<double>(maker.sizeOf(member)));
    return combinations <= kMostEnumerated ? group : UnknownSet{};
  }

  /// The unknowns of a single differential equation, say. Each evaluation is costly and they tend
  /// to be correlated, so they move together.
  [[nodiscard]] UnknownSet behindSolvers() const {
    UnknownSet found;
    for (int plate = 0; plate < std::ssize(dependence.stored); ++plate)
      if (dependence.stored[plate].bodies.size() == 1)
        for (const int unknown : dependence.behindStored(plate))
          if (program.unknowns[unknown].space != Space::Whole)
            found.insert(unknown);
    return found;
  }

  void choose(const UnknownSet &open, std::map<SamplerKind, UnknownSet> &chosen) const {
    UnknownSet block = maker.gaussianBlockIn(open);
    UnknownSet smooth;
    UnknownSet withoutGibbs;
    std::size_t values = 0;
    std::size_t smoothValues = 0;
    for (const int unknown : open) {
      if (maker.rough.contains(unknown) || maker.options.route == Route::Stepwise)
        continue;
      smooth.insert(unknown);
      smoothValues += maker.sizeOf(unknown);
      if (!block.contains(unknown) && (!maker.conjugateOf(unknown) || maker.isOnARidge(unknown))) {
        withoutGibbs.insert(unknown);
        values += maker.sizeOf(unknown);
      }
    }
    // NUTS does best with everything in one trajectory. Where other steps must alternate with it
    // anyway, exact draws are cheaper for what has them, except that effects and their variances
    // stay together.
    UnknownSet nuts;
    if (smooth.size() == open.size() &&
        std::ranges::none_of(maker.summation.groups, &Summation::Group::linked) &&
        (values > kFewValues || (values > 0 && smoothValues <= kSmallModel))) {
      for (const int unknown : withoutGibbs)
        if (UnknownSet linked = dependence.connectedTo({unknown}, smooth);
            linked.size() > 1 || maker.sizeOf(unknown) > 1)
          nuts.merge(linked);
    } else if (values > kFewValues) {
      nuts = withoutGibbs;
      for (const int unknown : withoutGibbs)
        for (const int parent : findParents(dependence, unknown))
          if (smooth.contains(parent))
            nuts.insert(parent);
    }
    const UnknownSet joint = behindSolvers();
    for (const int unknown : open) {
      SamplerKind kind =
          joint.contains(unknown) ? SamplerKind::JointMetropolis : singleSiteKind(unknown);
      if (nuts.contains(unknown))
        kind = SamplerKind::Nuts;
      else if (block.contains(unknown))
        kind = SamplerKind::Block;
      chosen[kind].insert(unknown);
    }
  }

  [[nodiscard]] SamplerKind singleSiteKind(int unknown) const {
    const Space space = program.unknowns[unknown].space;
    if (maker.conjugateOf(unknown))
      return SamplerKind::Conjugate;
    if (space == Space::Whole && maker.valueCount(unknown) <= kMostEnumerated)
      return SamplerKind::Enumeration;
    return space <= Space::Whole && maker.sizeOf(unknown) <= kMostSliced ? SamplerKind::Slice
                                                                         : SamplerKind::Metropolis;
  }

  void addSingleSiteStep(SamplerKind kind, int unknown, const UnknownSet &alike,
                         std::vector<Step> &steps) const {
    const UnknownSet group =
        kind == SamplerKind::Enumeration ? enumeratedWith(unknown, alike) : UnknownSet{};
    if (group.empty() ||
        std::ranges::any_of(group, [&](int member) { return dependence.isUndirected(member); })) {
      steps.emplace_back(maker.makeStep(kind, {unknown})).members =
          program.unknowns[unknown].members;
    } else if (unknown == *group.begin()) {
      std::vector<Cell> cells;
      for (const int member : group)
        std::ranges::copy(program.unknowns[member].members.cells, std::back_inserter(cells));
      steps.emplace_back(maker.makeStep(kind, group)).members.add(cells);
    }
  }

  /// A cell that is alone in its sum is fixed; one that is in no sum moves alone.
  [[nodiscard]] Step exchangeStep(Space space) const {
    Step step{SamplerKind::Exchange, maker.totals.unknowns};
    std::erase_if(step.unknowns,
                  [&](int unknown) { return program.unknowns[unknown].space != space; });
    for (std::size_t sum = 0; sum < maker.totals.sums.size(); ++sum)
      if (maker.totals.sums[sum].size() > 1 &&
          step.unknowns.contains(dependence.unknownAt(maker.totals.sums[sum][0])))
        step.members.add(maker.totals.sums[sum]);
    const std::set<Cell> summed(maker.totals.sums.cells.begin(), maker.totals.sums.cells.end());
    for (const int unknown : step.unknowns)
      for (const Cell &cell : program.unknowns[unknown].members.cells)
        if (!summed.contains(cell))
          step.members.add({&cell, 1});
    return step;
  }

  const StepMaker &maker;
  const Dependence &dependence;
  const Program &program;
};

} // namespace

std::vector<Step> planStepsInTurn(const StepMaker &maker) { return TurnPlanner(maker).plan(); }

} // namespace lacewing
