#include "compiler/codegen/InlaKernels.h"

#include "compiler/codegen/Assemble.h"
#include "compiler/codegen/FieldKernels.h"

#include <algorithm>

namespace lacewing {

using namespace ir;

runtime::InlaModel assembleInla(Workshop &workshop, const LatentField &field,
                                const std::vector<Cell> &monitored) {
  const Program &program = workshop.program;
  const Dependence &dependence = workshop.dependence;
  runtime::InlaModel model{{}, monitored};
  runtime::LatentModel &latent = model.latent;
  latent.field = std::make_shared<const runtime::FieldStructure>(
      buildField(workshop, field, FieldKind::LatentGaussian));
  for (const auto &[unknown, why] : field.excluded)
    for (const Cell cell : program.unknowns[unknown].members.cells) {
      latent.hyperparameters.push_back(cell);
      latent.intervals.push_back({program.bounds.lower[cell], program.bounds.upper[cell]});
    }
  latent.refresh = workshop.compile(dependence.stored);
  std::vector<Density> rest;
  std::ranges::copy_if(program.densities, std::back_inserter(rest), [&](const Density &density) {
    return !dependence.involves(density.roots(), field.unknowns);
  });
  latent.rest = workshop.total(rest);

  const auto inField = [&](Cell cell) {
    return field.unknowns.contains(dependence.unknownAt(cell));
  };
  std::vector<Cell> derived;
  std::ranges::remove_copy_if(monitored, std::back_inserter(derived), inField);
  std::vector<bool> read;
  model.report = buildReport(workshop, derived, read);
  model.reportReadsField =
      std::ranges::any_of(latent.field->model.cells, [&](Cell cell) { return read[cell]; });
  for (const Cell cell : monitored)
    read[cell] = true;
  model.watched =
      instancesWhere(program.cellCount(), [&](Cell cell) { return read[cell] && inField(cell); });
  return model;
}

} // namespace lacewing
