#include "compiler/plan/Plan.h"

#include "compiler/analysis/ConjugateEffects.h"
#include "compiler/analysis/Smoothness.h"
#include "compiler/analysis/Totals.h"
#include "compiler/plan/InlaPlan.h"
#include "compiler/plan/Problems.h"

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;

/// Past this many values, a few slice evaluations cost less than trying them all.
constexpr double kMostEnumerated = 100;
constexpr double kMostEnumeratedOnRequest = 1e5;
/// Slice walks of one colour all wait for the longest, so a large plate does better by Metropolis.
constexpr std::size_t kMostSliced = 16;
/// So few values are not worth the gradients, when Gibbs steps serve the rest.
constexpr std::size_t kFewValues = 2;
/// But in a model this small, correlations cost more than gradients do.
constexpr std::size_t kSmallModel = 8;

class Planner {
public:
  Planner(const Dependence &graph, const PlanOptions &wishes)
      : dependence(graph), program(graph.program), options(wishes), rough(findRoughUnknowns(graph)),
        totals(findFixedTotals(graph)) {
    for (int unknown = 0; unknown < std::ssize(program.unknowns); ++unknown)
      all.insert(unknown);
  }

  [[nodiscard]] std::variant<LatentField, Declined> chooseField() const {
    if (options.method == Method::Mcmc || !options.samplers.empty())
      return Declined{"MCMC was asked for"};
    return planInla(dependence, rough);
  }

  void planSteps(Plan &plan) {
    UnknownSet discrete;
    for (const int unknown : all) {
      conjugacy.emplace(unknown, findConjugacy(dependence, unknown));
      if (program.unknowns[unknown].space == Space::Whole && !totals.unknowns.contains(unknown) &&
          !dependence.isUndirected(unknown) && !options.samplers.contains(arrayName(unknown)))
        discrete.insert(unknown);
    }
    summation = findSummation(dependence, discrete);
    for (const int unknown : all)
      if (conjugateOf(unknown) && !options.samplers.contains(arrayName(unknown)))
        addConjugateEffects(dependence, unknown, *conjugateOf(unknown), summation);
    std::variant<Step, Declined> whole = planWhitenedStep();
    if (auto *step = std::get_if<Step>(&whole)) {
      plan.steps = {std::move(*step)};
      return;
    }
    plan.notWhitened = std::get<Declined>(whole);
    plan.steps = sumsOutForNuts() ? std::vector{summedStep(SamplerKind::Nuts)} : planInTurn();
  }

private:
  [[nodiscard]] UnknownSet unsummed() const {
    UnknownSet rest = all;
    std::erase_if(rest, [&](int unknown) { return summation.unknowns.contains(unknown); });
    return rest;
  }

  [[nodiscard]] bool allHaveGibbsSteps(const UnknownSet &unknowns) const {
    const UnknownSet block = gaussianBlockIn(unknowns);
    return std::ranges::all_of(unknowns, [&](int unknown) {
      return block.contains(unknown) || (conjugateOf(unknown) && !isOnARidge(unknown));
    });
  }

  [[nodiscard]] Step summedStep(SamplerKind kind) const {
    Step step = makeStep(kind, unsummed());
    step.summation = summation;
    return step;
  }

  [[nodiscard]] std::variant<Step, Declined> planWhitenedStep() const {
    const auto forced = std::ranges::find(options.samplers, SamplerKind::Whitened,
                                          [](const auto &entry) { return entry.second; });
    const bool insist = forced != options.samplers.end();
    const UnknownSet rest = unsummed();
    std::variant<WhitenedPlan, Declined> whitening = Declined{"it was tried and did badly"};
    if (std::ranges::any_of(options.samplers, [](const auto &entry) {
          return entry.second != SamplerKind::Whitened;
        }))
      whitening = Declined{"other samplers were asked for"};
    else if (options.route == Route::Whitened)
      whitening = planWhitened(dependence, rest, summation);
    if (const auto *declined = std::get_if<Declined>(&whitening)) {
      if (insist)
        failUnfit(unknownsNamed(forced->first)[0], SamplerKind::Whitened, declined->reason);
      return *declined;
    }
    for (const auto &[name, kind] : options.samplers)
      static_cast<void>(unknownsNamed(name));
    if (!insist && summation.unknowns.empty() &&
        std::get<WhitenedPlan>(whitening).scales.effects.empty() && allHaveGibbsSteps(rest))
      return Declined{"exact draws serve every unknown, and no variance is tied to its effects"};
    Step step = summedStep(SamplerKind::Whitened);
    step.whitening = std::get<WhitenedPlan>(std::move(whitening));
    return step;
  }

  /// Where Gibbs steps serve the rest, drawing the states in turn with them costs far less.
  [[nodiscard]] bool sumsOutForNuts() const {
    const UnknownSet rest = unsummed();
    return options.route != Route::Stepwise && options.samplers.empty() &&
           !summation.unknowns.empty() && dependence.throughCuts().empty() &&
           !allHaveGibbsSteps(rest) &&
           std::ranges::none_of(rest, [&](int unknown) { return rough.contains(unknown); });
  }

  [[nodiscard]] std::vector<Step> planInTurn() const {
    std::vector<Step> steps;
    UnknownSet open = all;
    std::erase_if(open, [&](int unknown) { return totals.unknowns.contains(unknown); });
    for (const Summation::Group &group : summation.groups)
      if (group.linked) {
        steps.emplace_back(SamplerKind::States, group.unknowns).summation =
            findSummation(dependence, group.unknowns);
        std::erase_if(open, [&](int unknown) { return group.unknowns.contains(unknown); });
      }
    std::map<SamplerKind, UnknownSet> chosen;
    for (const auto &[name, kind] : options.samplers)
      for (const int unknown : unknownsNamed(name)) {
        checkFit(unknown, kind);
        chosen[kind].insert(unknown);
        open.erase(unknown);
      }
    choose(open, chosen);
    for (const auto &[kind, unknowns] : chosen) {
      if (kind == SamplerKind::Block || kind == SamplerKind::Nuts ||
          kind == SamplerKind::JointMetropolis)
        steps.push_back(makeStep(kind, unknowns));
      else
        for (const int unknown : unknowns)
          addSingleSiteStep(kind, unknown, unknowns, steps);
    }
    if (!totals.unknowns.empty())
      steps.push_back(exchangeStep());
    return steps;
  }

  [[nodiscard]] std::string nameOf(int unknown) const {
    return program.nameOf(program.unknowns[unknown]);
  }
  [[nodiscard]] std::size_t sizeOf(int unknown) const {
    return program.unknowns[unknown].members.cells.size();
  }
  [[nodiscard]] const ConjugateUpdate *conjugateOf(int unknown) const {
    return std::get_if<ConjugateUpdate>(&conjugacy.at(unknown));
  }
  [[nodiscard]] const std::string &arrayName(int unknown) const {
    return program.arrays[program.origins[program.unknowns[unknown].origin].array].name;
  }

  /// Discrete unknowns that depend on each other and have few values between them. One at a time,
  /// they might never get from one possible combination to another.
  [[nodiscard]] UnknownSet enumeratedWith(int unknown, const UnknownSet &enumerated) const {
    const UnknownSet group = dependence.connectedTo({unknown}, enumerated);
    double combinations = 1;
    for (const int member : group)
      combinations *= std::pow(valueCount(member), static_cast<double>(sizeOf(member)));
    return combinations <= kMostEnumerated ? group : UnknownSet{};
  }

  [[nodiscard]] double valueCount(int unknown) const {
    double most = 0;
    for (const Cell cell : program.unknowns[unknown].members.cells)
      most = std::max(most, program.bounds.upper[cell] - program.bounds.lower[cell] + 1);
    return most;
  }

  /// A joint normal draw is worth its factorisation only where single draws would be correlated.
  [[nodiscard]] UnknownSet gaussianBlockIn(const UnknownSet &candidates) const {
    UnknownSet block = findField(dependence, candidates, FieldKind::Gaussian).unknowns;
    const bool separate = block.size() == 1 && conjugateOf(*block.begin()) &&
                          conjugateOf(*block.begin())->independent;
    return separate ? UnknownSet{} : block;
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

  /// A location that shares a density with another, but cannot join a block draw (it is bounded,
  /// say). Drawn in turn, the two may creep along a ridge.
  [[nodiscard]] bool isOnARidge(int unknown) const {
    const auto isLocation = [&](int other) {
      return conjugateOf(other) && conjugateOf(other)->family == runtime::Family::Normal;
    };
    return isLocation(unknown) && !program.isUnbounded(program.unknowns[unknown]) &&
           (!conjugateOf(unknown)->independent ||
            std::ranges::any_of(dependence.densitiesOf({unknown}), [&](int density) {
              return std::ranges::count_if(
                         dependence.unknownsIn(program.densities[density].roots()), isLocation) > 1;
            }));
  }

  void choose(const UnknownSet &open, std::map<SamplerKind, UnknownSet> &chosen) const {
    UnknownSet block = gaussianBlockIn(open);
    UnknownSet smooth;
    UnknownSet withoutGibbs;
    std::size_t values = 0;
    std::size_t smoothValues = 0;
    for (const int unknown : open) {
      if (rough.contains(unknown) || options.route == Route::Stepwise)
        continue;
      smooth.insert(unknown);
      smoothValues += sizeOf(unknown);
      if (!block.contains(unknown) && (!conjugateOf(unknown) || isOnARidge(unknown))) {
        withoutGibbs.insert(unknown);
        values += sizeOf(unknown);
      }
    }
    // NUTS does best with everything in one trajectory. Where other steps must alternate with it
    // anyway, exact draws are cheaper for what has them, except that effects and their variances
    // stay together.
    UnknownSet nuts;
    if (smooth.size() == open.size() &&
        std::ranges::none_of(summation.groups, &Summation::Group::linked) &&
        (values > kFewValues || (values > 0 && smoothValues <= kSmallModel))) {
      for (const int unknown : withoutGibbs)
        if (UnknownSet linked = dependence.connectedTo({unknown}, smooth);
            linked.size() > 1 || sizeOf(unknown) > 1)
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
    if (conjugateOf(unknown))
      return SamplerKind::Conjugate;
    if (space == Space::Whole && valueCount(unknown) <= kMostEnumerated)
      return SamplerKind::Enumeration;
    return space <= Space::Whole && sizeOf(unknown) <= kMostSliced ? SamplerKind::Slice
                                                                   : SamplerKind::Metropolis;
  }

  void addSingleSiteStep(SamplerKind kind, int unknown, const UnknownSet &alike,
                         std::vector<Step> &steps) const {
    const UnknownSet group =
        kind == SamplerKind::Enumeration ? enumeratedWith(unknown, alike) : UnknownSet{};
    if (group.empty() ||
        std::ranges::any_of(group, [&](int member) { return dependence.isUndirected(member); })) {
      steps.emplace_back(makeStep(kind, {unknown})).members = program.unknowns[unknown].members;
    } else if (unknown == *group.begin()) {
      std::vector<Cell> cells;
      for (const int member : group)
        std::ranges::copy(program.unknowns[member].members.cells, std::back_inserter(cells));
      steps.emplace_back(makeStep(kind, group)).members.add(cells);
    }
  }

  [[nodiscard]] Step makeStep(SamplerKind kind, const UnknownSet &unknowns) const {
    Step step{kind, unknowns};
    if (kind == SamplerKind::Conjugate) {
      step.conjugate = *conjugateOf(*unknowns.begin());
    } else if (kind == SamplerKind::Block) {
      step.field = findField(dependence, unknowns, FieldKind::Gaussian);
      for (const auto &[unknown, why] : step.field->excluded)
        failUnfit(unknown, kind, why.reason);
    }
    for (const int unknown : unknowns) {
      const std::string subject = unknowns.size() > 1 ? nameOf(unknown) + " is " : "";
      if (options.samplers.contains(arrayName(unknown)))
        step.reasons.push_back(subject + "chosen with --sampler");
      if (summation.declined.contains(unknown))
        step.reasons.push_back(
            fmt::format("{}not summed out: {}", subject, summation.declined.at(unknown).reason));
      if (step.conjugate || step.field || kind == SamplerKind::Whitened ||
          program.unknowns[unknown].space == Space::Whole)
        continue;
      if (const auto *declined = std::get_if<Declined>(&conjugacy.at(unknown)))
        step.reasons.push_back(fmt::format("{}not conjugate: {}", subject, declined->reason));
      if (rough.contains(unknown))
        step.reasons.push_back("no gradient: " + rough.at(unknown).reason);
      if (kind == SamplerKind::Nuts)
        if (std::optional<NormalEffects> effects = findNormalEffects(dependence, unknown))
          step.rescaled.push_back(std::move(*effects));
    }
    return step;
  }

  /// A cell that is alone in its sum is fixed; one that is in no sum moves alone.
  [[nodiscard]] Step exchangeStep() const {
    Step step{SamplerKind::Exchange, totals.unknowns};
    for (std::size_t sum = 0; sum < totals.sums.size(); ++sum)
      if (totals.sums[sum].size() > 1)
        step.members.add(totals.sums[sum]);
    const std::set<Cell> summed(totals.sums.cells.begin(), totals.sums.cells.end());
    for (const int unknown : totals.unknowns)
      for (const Cell &cell : program.unknowns[unknown].members.cells)
        if (!summed.contains(cell))
          step.members.add({&cell, 1});
    return step;
  }

  [[nodiscard]] std::vector<int> unknownsNamed(const std::string &name) const {
    std::vector<int> found;
    std::ranges::copy_if(all, std::back_inserter(found),
                         [&](int unknown) { return arrayName(unknown) == name; });
    if (found.empty())
      Diagnostic(problem::kNotSampled, {}, name).raise();
    return found;
  }

  void checkFit(int unknown, SamplerKind kind) const {
    const Space space = program.unknowns[unknown].space;
    if (dependence.isUndirected(unknown) && kind == SamplerKind::JointMetropolis)
      failUnfit(unknown, kind, rough.at(unknown).reason);
    if (totals.unknowns.contains(unknown))
      failUnfit(unknown, kind, "it is part of a fixed total");
    if (kind == SamplerKind::Conjugate && !conjugateOf(unknown))
      failUnfit(unknown, kind, std::get<Declined>(conjugacy.at(unknown)).reason);
    if (kind == SamplerKind::Nuts && rough.contains(unknown))
      failUnfit(unknown, kind, rough.at(unknown).reason);
    if (kind == SamplerKind::Enumeration &&
        (space != Space::Whole || valueCount(unknown) > kMostEnumeratedOnRequest))
      failUnfit(unknown, kind, "it has too many values");
    if (kind == SamplerKind::JointMetropolis && space == Space::Whole)
      failUnfit(unknown, kind, "it is discrete");
    if (kind == SamplerKind::Slice && space != Space::Whole && space != Space::Real)
      failUnfit(unknown, kind, "its elements cannot move one at a time");
  }

  [[noreturn]] void failUnfit(int unknown, SamplerKind kind, std::string_view why) const {
    const auto named =
        std::ranges::find(samplerNames(), kind, [](const auto &entry) { return entry.second; });
    Diagnostic(problem::kUnfitSampler, program.origins[program.unknowns[unknown].origin].range,
               nameOf(unknown), named->first, why)
        .raise();
  }

  const Dependence &dependence;
  const Program &program;
  const PlanOptions &options;
  UnknownSet all;
  std::map<int, Declined> rough;
  FixedTotals totals;
  Summation summation;

  std::map<int, std::variant<ConjugateUpdate, Declined>> conjugacy;
};

} // namespace

const std::map<std::string, SamplerKind> &samplerNames() {
  static const std::map<std::string, SamplerKind> names{{"conjugate", SamplerKind::Conjugate},
                                                        {"block", SamplerKind::Block},
                                                        {"enumeration", SamplerKind::Enumeration},
                                                        {"slice", SamplerKind::Slice},
                                                        {"metropolis", SamplerKind::Metropolis},
                                                        {"joint", SamplerKind::JointMetropolis},
                                                        {"nuts", SamplerKind::Nuts},
                                                        {"whitened", SamplerKind::Whitened}};
  return names;
}

bool Plan::uses(SamplerKind kind) const { return std::ranges::count(steps, kind, &Step::kind) > 0; }

std::optional<Route> Plan::nextRoute() const {
  if (uses(SamplerKind::Whitened))
    return Route::Gradient;
  return uses(SamplerKind::Nuts) ? std::optional(Route::Stepwise) : std::nullopt;
}

Plan makePlan(const Dependence &dependence, const PlanOptions &options) {
  Planner planner(dependence, options);
  Plan plan{options.method, planner.chooseField(), {}};
  if (options.method != Method::Inla)
    planner.planSteps(plan);
  else if (const auto *declined = std::get_if<Declined>(&plan.inla))
    Diagnostic(problem::kNotLatentGaussian, {}, declined->reason)
        .hint("use `--method auto`")
        .raise();
  return plan;
}

} // namespace lacewing
