#include "compiler/codegen/WhitenedKernels.h"

#include "compiler/codegen/FieldKernels.h"
#include "compiler/codegen/GradientKernels.h"

namespace lacewing {

using namespace ir;

runtime::WhitenedModel buildWhitened(Workshop &workshop, const WhitenedPlan &plan,
                                     const Summation &summation) {
  const Dependence &dependence = workshop.dependence;
  const UnknownSet &scales = plan.scales.unknowns;
  runtime::WhitenedModel model{.gradient =
                                   buildGradient(workshop, {plan.effects, summation, {}, true}),
                               .pattern = plan.coupling.pattern,
                               .hessian = plan.hessian,
                               .sums = plan.coupling.sums,
                               .scaleWork = plan.scaleWork,
                               .stepWork = plan.stepWork};
  for (const int index : scales) {
    const Unknown &unknown = workshop.program.unknowns[index];
    model.scales.addAll(unknown.space, unknown.members, workshop.program.bounds);
  }
  model.refreshScales = workshop.compile(dependence.descendantsOf(scales, plan.effects));
  std::vector<Density> parts;
  for (const Density &density : summation.densitiesOf(dependence, scales))
    parts.push_back(workshop.partFreeOf(density, plan.effects));
  model.scaleDensity = workshop.total(parts);
  if (!plan.scales.field.terms.empty()) {
    model.field = std::make_shared<const runtime::FieldStructure>(
        buildField(workshop, plan.scales.field, FieldKind::Gaussian));
    for (const Cell cell : model.field->model.cells)
      model.fieldPlaces.push_back(plan.coupling.coordinates[cell]);
  }
  return model;
}

} // namespace lacewing
