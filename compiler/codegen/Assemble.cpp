#include "compiler/codegen/Assemble.h"

#include "compiler/codegen/FieldKernels.h"
#include "compiler/codegen/GradientKernels.h"
#include "compiler/codegen/LocalKernels.h"
#include "compiler/codegen/Marginal.h"
#include "compiler/codegen/SumKernels.h"
#include "compiler/codegen/WhitenedKernels.h"
#include "runtime/mcmc/BlockMetropolis.h"
#include "runtime/mcmc/Enumeration.h"
#include "runtime/mcmc/Exchange.h"
#include "runtime/mcmc/GaussianBlock.h"
#include "runtime/mcmc/Metropolis.h"
#include "runtime/mcmc/NutsBlock.h"
#include "runtime/mcmc/RoutineSampler.h"
#include "runtime/mcmc/Slice.h"
#include "runtime/mcmc/WhitenedHmc.h"

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;

runtime::BlockModel buildBlock(Workshop &workshop, const Step &step) {
  const UnknownSet &unknowns = step.unknowns;
  std::vector<Density> parts;
  for (const int density : workshop.dependence.densitiesOf(unknowns))
    parts.push_back(workshop.partInvolving(workshop.program.densities[density], unknowns));
  runtime::BlockModel model{{},
                            workshop.compile(workshop.dependence.descendantsOf(unknowns)),
                            workshop.total(parts),
                            step.width};
  for (const int index : unknowns) {
    const Unknown &unknown = workshop.program.unknowns[index];
    model.coordinates.addAll(unknown.space, unknown.members, workshop.program.bounds);
  }
  return model;
}

/// The small real unknowns whose steps are short. NUTS makes leaps of its own.
UnknownSet findLeaping(const Program &program, const Plan &plan) {
  UnknownSet leaping;
  std::size_t count = 0;
  for (const Step &step : plan.steps) {
    const int index = *step.unknowns.begin();
    const Unknown &unknown = program.unknowns[index];
    if (!plan.overridden && step.kind == SamplerKind::Slice && unknown.space == Space::Real &&
        !program.origins[unknown.origin].undirected &&
        count + unknown.members.size() <= runtime::kMostProbed) {
      leaping.insert(index);
      count += unknown.members.size();
    }
  }
  return leaping;
}

} // namespace

runtime::Routine buildReport(Workshop &workshop, std::span<const Cell> cells,
                             std::vector<bool> &read) {
  const Program &program = workshop.program;
  std::vector<Computation> plates = restrictToCells(
      program.computations, [&](Cell cell) { return workshop.dependence.writers[cell].plate < 0; });
  std::ranges::copy(program.draws, std::back_inserter(plates));
  read.assign(program.cellCount(), false);
  for (const Cell cell : cells)
    read[cell] = true;
  return workshop.compile(neededFor(plates, read));
}

runtime::ChainModel assembleChain(Workshop &workshop, const Plan &plan, std::vector<Cell> recorded,
                                  std::vector<Cell> joint, std::span<const Density> gauges) {
  const Program &program = workshop.program;
  std::vector<Cell> wanted = recorded;
  std::ranges::copy(joint, std::back_inserter(wanted));
  for (const Density &gauge : gauges)
    for (const Expr &access : loadsOf(gauge.roots()))
      forEachCell(access, [&](Cell cell) { wanted.push_back(cell); });
  std::vector<bool> read;
  runtime::ChainModel model{{},
                            workshop.compile(workshop.dependence.throughCuts()),
                            buildReport(workshop, wanted, read),
                            std::move(recorded),
                            std::move(joint),
                            {}};
  std::optional<Cell> logDensity;
  std::vector<runtime::SamplerFactory> leaps;
  // A step that sums unknowns out is the only one. So they, and the stored values that only their
  // own densities read, are needed only for what is recorded.
  const auto addRedraw = [&](runtime::Routine redraw, const Summation &summation) {
    if (summation.unknowns.empty())
      return;
    if (!logDensity)
      read.assign(read.size(), true);
    const std::vector<Computation> stored = neededFor(workshop.dependence.stored, read);
    if (std::ranges::none_of(summation.unknowns, [&](int unknown) {
          return std::ranges::any_of(program.unknowns[unknown].members.cells,
                                     [&](Cell cell) { return read[cell]; });
        }))
      redraw = {};
    redraw.append(workshop.compile(stored));
    redraw.append(model.report);
    model.report = std::move(redraw);
  };
  for (const Step &step : plan.steps) {
    const auto conditionals = [&] {
      return buildConditionals(workshop, step.unknowns, step.members);
    };
    switch (step.kind) {
    case SamplerKind::Conjugate:
      model.samplers.push_back(
          conjugateSampler(buildConjugate(workshop, *step.unknowns.begin(), *step.conjugate)));
      break;
    case SamplerKind::Block:
      model.samplers.push_back(
          gaussianBlockSampler(buildField(workshop, *step.field, FieldKind::Gaussian)));
      break;
    case SamplerKind::Enumeration:
      model.samplers.push_back(enumerationSampler(conditionals()));
      break;
    case SamplerKind::Slice: {
      runtime::Conditionals own = conditionals();
      // Such a node has no joint density to share with others.
      if (!plan.overridden && own.space == Space::Real && step.members.size() == 1 &&
          workshop.dependence.isUndirected(*step.unknowns.begin()))
        leaps.push_back(leapSampler(marginalOf(own)));
      model.samplers.push_back(sliceSampler(std::move(own)));
      break;
    }
    case SamplerKind::Metropolis:
      model.samplers.push_back(program.unknowns[*step.unknowns.begin()].space == Space::Whole
                                   ? exchangeSampler(conditionals())
                                   : metropolisSampler(conditionals(), step.width));
      break;
    case SamplerKind::JointMetropolis:
      model.samplers.push_back(blockMetropolisSampler(buildBlock(workshop, step)));
      break;
    case SamplerKind::Exchange:
      model.samplers.push_back(exchangeSampler(conditionals()));
      break;
    case SamplerKind::States:
      model.samplers.push_back(routineSampler(SumKernels(workshop, step.summation).drawing()));
      break;
    case SamplerKind::Nuts: {
      runtime::GradientModel gradient =
          buildGradient(workshop, {step.unknowns, step.summation, step.rescaled});
      // Rescaling is tuned by each chain, so it would make their densities differ.
      if (plan.steps.size() == 1 && step.rescaled.empty())
        logDensity = gradient.density.result;
      addRedraw(gradient.redraw, step.summation);
      model.samplers.push_back(nutsSampler(std::move(gradient)));
      break;
    }
    case SamplerKind::Whitened: {
      runtime::WhitenedModel whitened = buildWhitened(workshop, *step.whitening, step.summation);
      whitened.mayGiveUp = !plan.overridden;
      logDensity = whitened.gradient.density.result;
      addRedraw(whitened.gradient.redraw, step.summation);
      model.samplers.push_back(whitenedSampler(std::move(whitened)));
      break;
    }
    }
  }
  if (const UnknownSet leaping = findLeaping(program, plan); !leaping.empty())
    leaps.push_back(leapSampler(
        buildMarginal(workshop, leaping, summationAround(workshop.dependence, leaping))));
  std::ranges::move(leaps, std::back_inserter(model.samplers));
  if (!logDensity)
    logDensity = model.logDensity.emplace(workshop.total(program.densities)).result;
  model.recorded.push_back(*logDensity);
  for (const Density &gauge : gauges) {
    const runtime::Total total = workshop.total({&gauge, 1});
    model.report.add(
        hostKernel(1, [total](runtime::State &state, std::int32_t) { total.evaluate(state); }));
    model.recorded.push_back(total.result);
  }
  return model;
}

} // namespace lacewing
