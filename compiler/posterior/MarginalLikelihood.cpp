#include "compiler/posterior/MarginalLikelihood.h"

#include "compiler/codegen/SumKernels.h"
#include "compiler/plan/StepMaker.h"
#include "compiler/posterior/Evaluation.h"
#include "compiler/posterior/Redraw.h"
#include "runtime/diagnostics/Bridge.h"
#include "runtime/model/Coordinates.h"

#include <algorithm>

namespace lacewing {
namespace {

/// The joint density of the data and of the unknowns that are not summed out, with every constant,
/// in unconstrained coordinates.
class JointDensity {
public:
  JointDensity(const Dependence &dependence, const Summation &summation)
      : program(dependence.program), workshop(dependence, jit) {
    for (int index = 0; index < std::ssize(program.unknowns); ++index)
      if (!summation.unknowns.contains(index))
        coordinates.addAll(program.unknowns[index].space, program.unknowns[index].members,
                           program.bounds);
    std::vector<ir::Density> densities = summation.rest;
    std::ranges::copy_if(program.densities, std::back_inserter(densities),
                         [&](const ir::Density &density) {
                           return !dependence.involves(density.roots(), summation.unknowns);
                         });
    refresh = workshop.compile(dependence.stored);
    total = workshop.total(densities);
    for (const ir::Density &density : densities)
      terms += static_cast<double>(density.count);
    if (!summation.unknowns.empty()) {
      const SumKernels sum(workshop, summation);
      total.routine.append(sum.addingTo(total.result, sum.fill(sum.fills())));
      terms += static_cast<double>(summation.sum.known.size());
    }
    jit.finish();
  }

  runtime::Estimate integrate(const JointDraws &draws, std::uint64_t seed,
                              const runtime::Watch &watch) {
    runtime::State state(program.values, workshop.memorySize(), {seed, UINT32_MAX});
    const std::vector<ir::Cell> cells = cellsOf(program, draws);
    std::vector<std::vector<std::vector<double>>> positions;
    for (const auto &chain : draws.chains) {
      positions.emplace_back();
      for (const std::vector<double> &draw : chain) {
        for (std::size_t k = 0; k < cells.size(); ++k)
          if (cells[k] >= 0)
            state[cells[k]] = draw[k];
        coordinates.read(state, positions.back().emplace_back(coordinates.size()));
      }
    }
    double calls = 0;
    const auto logDensity = [&](std::span<const double> position) -> double {
      // Each draw and twice as many proposals are tried with their mirror images.
      watch.progress("bridge sampling", ++calls / (6 * static_cast<double>(draws.count())));
      if (watch.wasInterrupted())
        return -INFINITY;
      const double logJacobian = coordinates.write(position, state);
      refresh.run(state);
      const double value = total.evaluate(state) + logJacobian + program.logConstant;
      return value < INFINITY ? value : -INFINITY;
    };
    if (coordinates.size() == 0)
      return {logDensity({}), 0};
    return bridgeSample(positions, logDensity, state.random);
  }

  /// A measure of the work in one evaluation.
  double terms = 20;

private:
  const ir::Program &program;
  Jit jit;
  Workshop workshop;
  runtime::Coordinates coordinates;
  runtime::Routine refresh;
  runtime::Total total;
};

} // namespace

std::optional<Declined> whyUnnormalised(const ir::Program &program) {
  for (const ir::Unknown &unknown : program.unknowns) {
    const ir::Origin &origin = program.origins[unknown.origin];
    if (origin.improper)
      return Declined{
          fmt::format("the prior `{} ~ {}` is improper", origin.target, origin.distribution)};
    if (!origin.censored &&
        std::ranges::count(program.tails, unknown.origin, &ir::Tails::origin) > 0)
      return Declined{
          fmt::format("the prior of `{}` is confined, and not divided by the mass that is left",
                      origin.target)};
    if (origin.undirected)
      return Declined{fmt::format("`{}` and its parents define each other", origin.target)};
  }
  // An observation with no density is either a coarse view of a latent value, or a condition.
  for (const ir::Density &plate : program.observations.value())
    if (const ir::Origin &origin = program.origins[plate.origin];
        plate.value.is(0) &&
        program.rolesOf(program.arrays[origin.array])[plate.node.wholeAt(0)] == ir::Role::Data &&
        (origin.distribution == "dconstraint" || program.tails.empty()) &&
        !std::ranges::any_of(program.densities, [&](const ir::Density &other) {
          return other.origin == plate.origin && !other.value.is(0);
        }))
      return Declined{fmt::format(
          "`{}` confines the prior, which is not divided by the mass that is left", origin.target)};
  if (std::ranges::any_of(program.computations, &ir::Computation::isCut))
    return Declined{"with `cut`, the draws come from no joint density"};
  return std::nullopt;
}

std::variant<runtime::Estimate, Declined> findMarginalLikelihood(const Study &study,
                                                                 const JointDraws &draws,
                                                                 FitOptions options,
                                                                 const runtime::Watch &watch) {
  ir::Program program = compileAgain(study, {.observations = true});
  const Dependence dependence(specialiseProgram(program, {}));
  if (std::optional<Declined> why = whyUnnormalised(program))
    return *why;
  const PlanOptions anyPlan;
  const StepMaker maker(dependence, anyPlan);
  for (const int index : maker.all)
    if (maker.totals.unknowns.contains(index) ||
        (program.unknowns[index].space == ir::Space::Whole &&
         !maker.summation.unknowns.contains(index)))
      return Declined{
          fmt::format("`{}` is discrete or part of a fixed total, and cannot be summed out",
                      program.nameOf(program.unknowns[index]))};

  JointDensity density(dependence, maker.summation);
  runtime::Estimate estimate = density.integrate(draws, options.seed, watch);
  constexpr double kWantedError = 0.005, kMostError = 0.3, kMostGrowth = 25, kAffordableTerms = 3e7;
  const auto count = static_cast<double>(draws.count());
  const double growth =
      std::fmin(std::pow(estimate.error / kWantedError, 2),
                std::min(kMostGrowth, kAffordableTerms / (density.terms * count)));
  if (growth > 1.5 && !watch.mustStop()) {
    options.monitors.clear();
    options.draws.reset();
    options.extensions.clear();
    options.ess = growth * std::min(count, 2000.0);
    if (const Drawn more = redraw(study, options, watch); more.fit.verdict.trusted)
      estimate = density.integrate(more.joint, options.seed, watch);
  }
  if (!(estimate.error < kMostError))
    return Declined{"the posterior is too far from normal, in too many dimensions, for bridge "
                    "sampling from these draws"};
  return estimate;
}

} // namespace lacewing
