#include "compiler/codegen/InlaKernels.h"

#include "compiler/analysis/Shape.h"
#include "compiler/codegen/Assemble.h"
#include "compiler/codegen/FieldKernels.h"
#include "compiler/ir/Interpreter.h"

#include <algorithm>
#include <utility>

namespace lacewing {
namespace {

using namespace ir;

/// Those of a centred vector that its prior holds at zero are left out.
std::vector<Cell> freeCells(const Program &program, const UnknownSet &unknowns) {
  std::vector<Cell> cells;
  for (const int unknown : unknowns)
    std::ranges::copy_if(program.unknowns[unknown].members.cells, std::back_inserter(cells),
                         [&](Cell cell) { return program.bounds.upper[cell] > 0; });
  return cells;
}

class InlaBuilder {
public:
  InlaBuilder(Workshop &shared, const LatentField &latentField, const std::vector<Cell> &monitored)
      : workshop(shared), program(shared.program), dependence(shared.dependence),
        field(latentField), builder(shared, field.unknowns, freeCells(program, field.unknowns)),
        model{{}, monitored}, latent(model.latent), waiting(program.cellCount(), -1) {
    for (std::int32_t monitor = 0; monitor < std::ssize(monitored); ++monitor)
      waiting[monitored[monitor]] = monitor;
  }

  runtime::InlaModel build(std::span<const ObservedPlate> observations) {
    addField();
    addHyperparameters();
    addLinearMonitors();
    addElements(addReports());
    latent.readouts.locate = compileIndependent(backendFor(model.readoutMonitors.size()), locate);
    addObservations(observations);
    latent.field = std::make_shared<const runtime::FieldStructure>(builder.finish());
    latent.cellCount = program.cellCount();
    latent.memorySize = workshop.memorySize();
    return std::move(model);
  }

private:
  /// A short loop that runs a few times for each point is not worth compiling.
  Backend &backendFor(std::size_t rows) { return rows <= 50 ? interpreter : workshop.backend; }

  [[nodiscard]] bool inField(Cell cell) const {
    return builder.indexOf[cell] < std::ssize(builder.model.cells);
  }

  void addField() {
    for (const FieldTerm &term : field.terms)
      builder.add(term, FieldKind::LatentGaussian);
    latent.concave = std::ranges::all_of(field.terms, &FieldTerm::concave);
    latent.likelihoods.plates = builder.likelihoods;
    for (const int index : field.unknowns) {
      const Unknown &unknown = program.unknowns[index];
      for (std::size_t k = 0; unknown.space == Space::Centred && k < unknown.members.size(); ++k) {
        std::vector<std::int32_t> group;
        for (const Cell cell : unknown.members[k])
          if (inField(cell))
            group.push_back(builder.indexOf[cell]);
        if (!group.empty())
          builder.model.sums.push_back(std::move(group));
      }
    }
  }

  void addHyperparameters() {
    latent.logConstant = program.logConstant;
    for (const auto &[index, why] : field.excluded) {
      const Unknown &unknown = program.unknowns[index];
      for (std::size_t k = 0; k < unknown.members.size(); ++k)
        addHyperparameter(unknown.space, unknown.members[k]);
    }
    latent.refresh = workshop.compile(dependence.stored);
    std::vector<Density> rest;
    std::ranges::copy_if(program.densities, std::back_inserter(rest), [&](const Density &density) {
      return !dependence.involves(density.roots(), field.unknowns);
    });
    latent.rest = workshop.total(rest);
  }

  void addHyperparameter(Space space, std::span<const Cell> member) {
    const std::size_t axis = latent.hyperparameters.size();
    latent.hyperparameters.add(space, member, program.bounds);
    latent.kinds.resize(latent.hyperparameters.size(),
                        space == Space::Simplex ? runtime::AxisKind{} : runtime::AxisKind{true, 0});
    if (space == Space::Real) {
      const runtime::Interval interval{program.bounds.lower[member[0]],
                                       program.bounds.upper[member[0]]};
      latent.kinds[axis] = {interval.unbounded()};
      if (interval.lower < 0 && interval.upper > 0)
        latent.kinds[axis].zero = interval.unconstrain(0);
      if (waiting[member[0]] >= 0)
        model.scalars.push_back(
            {std::size_t(std::exchange(waiting[member[0]], -1)), axis, interval});
    }
    // The diagonal of a definite matrix's factor is logged.
    for (std::size_t row = 0; space == Space::Definite && row * row < member.size(); ++row)
      latent.kinds[axis + row * (row + 3) / 2] = {};
  }

  void addReadout(const FieldTerm::Predictor &predictor, const Expr &form,
                  std::span<const Cell> cells) {
    runtime::Projection projection = builder.project(predictor, std::ssize(cells), locate);
    builder.setFunction(projection, form, 0, std::ssize(cells), backendFor(10 * cells.size()));
    latent.readouts.plates.push_back(std::move(projection));
    for (const Cell cell : cells)
      model.readoutMonitors.push_back(std::exchange(waiting[cell], -1));
  }

  /// Those that are monotone functions of one linear form, with nothing unknown but the field.
  void addLinearMonitors() {
    // The elements of a form become linked in the pattern of the precision.
    constexpr std::size_t kMostEntries = 64;
    for (const Computation &whole : program.computations) {
      if (whole.block)
        continue;
      const Reads reads(whole);
      std::vector<Cell> cells;
      const std::vector<std::int32_t> instances = instancesWhere(whole.count, [&](std::int32_t k) {
        bool suits = waiting[whole.target.wholeAt(k)] >= 0;
        if (suits)
          reads(k, [&](Cell cell) {
            suits &= program.roles[cell] == Role::Data ||
                     field.unknowns.contains(dependence.unknownAt(cell));
          });
        if (suits)
          cells.push_back(whole.target.wholeAt(k));
        return suits;
      });
      if (instances.empty())
        continue;
      const auto term =
          findLinearForm(dependence, whole.restrictedTo(instances).value, field.unknowns);
      if (term && term->predictors[0].entries.size() <= kMostEntries &&
          Shape(FieldTerm::isPlaceholder).isMonotone(term->form))
        addReadout(term->predictors[0], term->form, cells);
    }
  }

  /// By cell, whether it is in the field or is made from it on the way to the cells `wanted`.
  [[nodiscard]] std::vector<bool> followField(std::vector<bool> wanted) const {
    std::vector<Computation> plates = program.computations;
    std::ranges::copy(program.draws, std::back_inserter(plates));
    plates = neededFor(plates, wanted);
    std::vector<bool> follows(program.cellCount());
    for (const Cell cell : builder.model.cells)
      follows[cell] = true;
    const std::vector<Reads> reads(plates.begin(), plates.end());
    for (const Stage &stage : schedule(plates))
      for (const std::int32_t k : stage.instancesOf(plates[stage.plate])) {
        bool any = false;
        reads[stage.plate](k, [&](Cell cell) { any |= follows[cell]; });
        plates[stage.plate].forEachWrite(k, [&](Cell cell) { follows[cell] = any; });
      }
    return follows;
  }

  /// Returns the cells that the draws of the field are read from.
  std::vector<bool> addReports() {
    std::vector<bool> wanted(program.cellCount());
    for (const Cell cell : model.monitored)
      wanted[cell] = waiting[cell] >= 0 && !inField(cell);
    const std::vector<bool> follows = followField(wanted);
    std::vector<Cell> cells[2];
    for (const Cell cell : model.monitored)
      if (wanted[cell]) {
        cells[follows[cell] ? 1 : 0].push_back(cell);
        (follows[cell] ? model.ofField : model.ofHyperparameters).monitors.push_back(waiting[cell]);
      }
    std::vector<bool> read;
    const runtime::Routine rest = buildReport(workshop, cells[0], read);
    model.ofHyperparameters.routine = workshop.compile(neededFor(dependence.stored, read));
    model.ofHyperparameters.routine.append(rest);
    model.ofField.routine = buildReport(workshop, cells[1], read);
    return read;
  }

  void addElements(const std::vector<bool> &drawn) {
    std::vector<Cell> cells;
    for (const Cell cell : builder.model.cells) {
      if (drawn[cell])
        model.drawn.emplace_back(builder.indexOf[cell],
                                 model.readoutMonitors.size() + cells.size());
      if (drawn[cell] || waiting[cell] >= 0)
        cells.push_back(cell);
    }
    if (cells.empty())
      return;
    const Expr element = load(column(cells), kFinite);
    addReadout({element, {{1.0, element}}}, FieldTerm::placeholder(0), cells);
  }

  void addObservations(std::span<const ObservedPlate> observations) {
    const bool anyBelow = std::ranges::any_of(
        observations, [](const auto &plate) { return plate.below.has_value(); });
    std::vector<Loop> loops;
    for (const auto &[density, term, below] : observations) {
      runtime::Projection projection = builder.project(term.predictors[0], density.count, loops);
      builder.setFunction(projection, term.form, 0, density.count, workshop.backend);
      model.observations.plates.push_back(projection);
      if (!anyBelow)
        continue;
      builder.setFunction(projection, below.value_or(NAN), 0, density.count, workshop.backend);
      model.distributions.plates.push_back(std::move(projection));
    }
    model.observations.locate = compileIndependent(workshop.backend, loops);
  }

  Workshop &workshop;
  const Program &program;
  const Dependence &dependence;
  const LatentField &field;
  FieldBuilder builder;
  Interpreter interpreter;
  runtime::InlaModel model;
  runtime::LatentModel &latent;
  /// By cell, its monitor, until a way to find it has been chosen.
  std::vector<std::int32_t> waiting;
  /// For the levels of the readouts.
  std::vector<Loop> locate;
};

} // namespace

runtime::InlaModel assembleInla(Workshop &workshop, const LatentField &field,
                                const std::vector<Cell> &monitored,
                                std::span<const ObservedPlate> observations) {
  return InlaBuilder(workshop, field, monitored).build(observations);
}

} // namespace lacewing
