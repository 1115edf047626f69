#include "compiler/codegen/Marginal.h"

#include "compiler/codegen/SumKernels.h"

namespace lacewing {

runtime::MarginalModel buildMarginal(Workshop &workshop, const UnknownSet &unknowns,
                                     const Summation &summation) {
  std::vector<ir::Density> parts;
  for (const ir::Density &density : summation.densitiesOf(workshop.dependence, unknowns))
    parts.push_back(workshop.partInvolving(density, unknowns));
  runtime::MarginalModel model{
      {}, workshop.compile(workshop.dependence.descendantsOf(unknowns)), workshop.total(parts)};
  for (const int index : unknowns) {
    const ir::Unknown &unknown = workshop.program.unknowns[index];
    model.coordinates.addAll(unknown.space, unknown.members, workshop.program.bounds);
  }
  if (!summation.unknowns.empty()) {
    const SumKernels sum(workshop, summation);
    const runtime::Routine filling = sum.fill(sum.fills());
    model.density.routine.append(sum.addingTo(model.density.result, filling));
    model.redraw = sum.drawing(filling);
  }
  return model;
}

runtime::MarginalModel marginalOf(const runtime::Conditionals &single) {
  const runtime::Conditionals::Colour &colour = single.colours.at(0);
  runtime::MarginalModel model{{}, colour.refresh, {colour.density, single.results}};
  model.coordinates.addAll(single.space, colour.members, *single.bounds);
  return model;
}

} // namespace lacewing
