#include "compiler/plan/WhitenedPlan.h"

#include "compiler/analysis/Smoothness.h"
#include "compiler/plan/Work.h"

#include <fmt/core.h>

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;

/// In gradients: about what NUTS would take for one draw of a correlated posterior, and what it
/// takes to warm up.
constexpr double kTrajectory = 100;
constexpr double kWarmup = 15000;
/// Hessians in one warm-up.
constexpr double kHessians = 30;
/// The work of the passes over the vectors, for each coordinate.
constexpr double kVectorWork = 1.5;

} // namespace

std::variant<WhitenedPlan, Declined> planWhitened(const Dependence &dependence,

                                                  const UnknownSet &unknowns,
                                                  const Summation &summation) {
  const Program &program = dependence.program;
  const std::map<int, Declined> rough = findRoughUnknownsWithinWalls(dependence);
  const auto nameOf = [&](int unknown) { return program.nameOf(program.unknowns[unknown]); };
  const auto blame = [&](int unknown) {
    return Declined{
        fmt::format("there is no gradient in {}: {}", nameOf(unknown), rough.at(unknown).reason)};
  };
  if (!dependence.throughCuts().empty())
    return Declined{"the model has a cut"};
  for (const int unknown : unknowns)
    if (rough.contains(unknown))
      return blame(unknown);

  WhitenedPlan plan{findScales(dependence, unknowns, summation.unknowns), unknowns};
  std::erase_if(plan.effects, [&](int unknown) { return plan.scales.unknowns.contains(unknown); });
  if (plan.effects.empty())
    return Declined{"no unknown is continuous"};
  if (plan.scales.leftOut)
    return Declined{
        fmt::format("the prior of {} depends on too many unknowns", nameOf(*plan.scales.leftOut))};

  Declined tooDense{"too many unknowns are linked to each other"};
  const double gradient = gradientWork(dependence, summation, plan.effects);
  std::optional<Coupling> coupling =
      findCoupling(dependence, summation, plan.effects, std::max(3e5, 20 * gradient));
  if (!coupling)
    return tooDense;
  plan.coupling = std::move(*coupling);
  const runtime::SparsePattern &pattern = *plan.coupling.pattern;
  const auto [factorise, substitute] = pattern.work();
  const auto sums = static_cast<double>(plan.coupling.sums.size());
  plan.stepWork = gradient + 2 * substitute + (kVectorWork + sums) * pattern.size();
  plan.scaleWork = plan.stepWork + factorise + sums * substitute +
                   kVectorWork * pattern.slotCount() +
                   workOf(dependence.descendantsOf(plan.scales.unknowns, plan.effects));
  const double wholeGradient = gradientWork(dependence, summation, unknowns);
  if (3 * plan.stepWork +
          (plan.scales.unknowns.empty() ? factorise / kTrajectory : plan.scaleWork) >
      kTrajectory * wholeGradient)
    return tooDense;
  plan.hessian = std::make_shared<const runtime::SparseHessian>(pattern);
  if (kHessians * gradient * static_cast<double>(plan.hessian->colourCount()) >
      kWarmup * wholeGradient)
    return tooDense;
  const double stepOfNuts = wholeGradient + 2 * kVectorWork * pattern.size();
  plan.stepWork /= stepOfNuts;
  plan.scaleWork /= stepOfNuts;
  return plan;
}

} // namespace lacewing
