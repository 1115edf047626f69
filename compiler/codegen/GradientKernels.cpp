#include "compiler/codegen/GradientKernels.h"

#include "compiler/analysis/Coupling.h"
#include "compiler/analysis/Derivative.h"
#include "compiler/codegen/Passes.h"
#include "compiler/codegen/SumKernels.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace lacewing {
namespace {

using namespace ir;

/// A dense metric costs its size squared at each step.
constexpr std::size_t kMostDense = 60;
constexpr std::int32_t kShortestWindow = 256;

class GradientBuilder {
public:
  GradientBuilder(Workshop &shared, const GradientRequest &wanted)
      : workshop(shared), program(shared.program), request(wanted), unknowns(wanted.unknowns),
        shift(shared.shifts()[0]), computed(shared.dependence.descendantsOf(unknowns)) {
    for (const Density &density : request.summation.densitiesOf(workshop.dependence, unknowns))
      densities.push_back(workshop.partInvolving(density, unknowns));
    if (request.summation.unknowns.empty())
      return;
    std::vector<Density> readers = densities;
    for (const Summation::Weight &weight : request.summation.weights)
      readers.push_back({.count = weight.count, .value = weight.value});
    std::vector<bool> read = cellsRead(readers, program.cellCount());
    computed = neededFor(computed, read);
  }

  runtime::GradientModel build() {
    addRescaling(request.rescaled);
    addCoordinates();
    const std::vector<Stage> stages = schedule(computed);
    model.adjointShift = shift;
    model.density.result = workshop.scratch(1);
    for (const Density &density : densities) {
      loops.push_back({density.count, densityEffects(density, model.density.result)});
      addAdjoints(density.value, 1.0, loops.back());
    }
    const SumKernels sum(workshop, request.summation);
    for (const Summation::Weight &weight : request.summation.weights) {
      loops.push_back({weight.count, {}});
      addAdjoints(weight.value, sum.derivative(weight), loops.back());
    }
    firstSweep = loops.size();
    for (const Computation &plate : computed) {
      loops.push_back({plate.count, {}});
      addAdjoints(plate.value, load(plate.target + shift, kFinite), loops.back());
    }
    const auto firstFill = std::ssize(loops);
    std::ranges::move(sum.fills(), std::back_inserter(loops));
    for (runtime::Window &window : model.windows)
      redirect(window);

    model.refresh = compileStages(workshop.backend, computed, stages);
    if (!request.summation.unknowns.empty()) {
      const runtime::Routine fill = sum.fill({loops.begin() + firstFill, loops.end()});
      model.density.routine = sum.addingTo(model.density.result, fill);
      model.redraw = sum.drawing(fill);
    }
    model.density.routine.append(compileIndependent(
        workshop.backend, {loops.begin(), loops.begin() + std::ptrdiff_t(firstSweep)}));
    for (const Stage &stage : std::views::reverse(stages))
      addReverseSweep(stage);
    listAdjoints();
    return std::move(model);
  }

private:
  [[nodiscard]] bool isActive(const Expr &node) const {
    if (!node.is(Op::Load))
      return false;
    // Past the program's cells lie the standardised effects, then constants of the rescaling.
    if (node[0]->range.lower >= program.cellCount())
      return node[0]->range.lower < shift;
    return workshop.dependence.involves({node}, unknowns);
  }

  /// The adjoint of a part that is the same at all instances is summed first, and pushed on once.
  void addAdjoints(const Expr &value, const Expr &seed, Loop &loop) const {
    const auto isActiveLoad = [&](const Expr &node) { return isActive(node); };
    Contains active(isActiveLoad);
    const auto isLeaf = [&](const Expr &node) {
      return isActive(node) || (loop.count > 1 && node->uniform && active(node));
    };
    for (const Adjoint &outer : adjoints(value, seed, isLeaf))
      for (const Adjoint &inner : adjoints(outer.leaf, 1.0, isActiveLoad))
        loop.effects.push_back({Effect::Kind::Add, inner.leaf, outer.value * inner.value, shift});
  }

  void addReverseSweep(const Stage &stage) {
    const Computation &plate = computed[stage.plate];
    const runtime::Selection backwards{{stage.instances.rbegin(), stage.instances.rend()}, {}};
    if (plate.block) {
      model.density.routine.add(
          hostKernel(plate.count,
                     [block = plate.block, by = shift](runtime::State &state, std::int32_t k) {
                       block->pullBack(state, k, by);
                     }),
          backwards);
      return;
    }
    Loop &loop = loops[firstSweep + stage.plate];
    loop.listed = !stage.instances.empty();
    model.density.routine.add(workshop.backend.compile(loop), backwards);
  }

  void addRescaling(std::span<const NormalEffects> groups) {
    runtime::Rescaling &rescaling = model.rescaling;
    std::int64_t total = 0;
    for (const NormalEffects &group : groups)
      total += std::ssize(program.unknowns[group.unknown].members.cells);
    rescaling.information = workshop.scratch(total);
    rescaling.linear = workshop.scratch(total);
    rescaling.shifts = workshop.shifts();
    std::vector<Loop> standardise;
    std::vector<Loop> measure;
    for (const NormalEffects &group : groups) {
      const Unknown &unknown = program.unknowns[group.unknown];
      for (std::size_t member = 0;
           unknown.space == Space::Centred && member < unknown.members.size(); ++member)
        rescaling.pooled.push_back(
            {static_cast<Cell>(rescaling.effects.size()) + unknown.members.starts[member],
             static_cast<std::int32_t>(unknown.members[member].size())});
      Cell next = standardised[group.unknown] =
          workshop.shadowed(std::ssize(unknown.members.cells));
      for (const auto &[origin, count, effect, precision, linear, freedom] : group.priors) {
        const Expr place = sequence(count, static_cast<double>(rescaling.effects.size()));
        const Expr u = sequence(count, std::exchange(next, next + static_cast<Cell>(count)));
        const Expr combined =
            precision + load(place + rescaling.information, {0, INFINITY, false, true});
        const Expr sd = 1.0 / sqrt(combined);
        const Expr mean = (linear + load(place + rescaling.linear, kFinite)) * square(sd);
        computed.push_back({origin, count, effect[0], mean + sd * load(u, kFinite)});
        densities.push_back({origin, count, 0.0, -0.5 * freedom * log(combined)});
        standardise.push_back({count, {store(u, (effect - mean) / sd)}});
        for (std::int64_t k = 0; k < count; ++k)
          rescaling.effects.push_back(effect[0].wholeAt(k));
      }
      for (const auto &[density, effect] : group.uses) {
        const Expr slope = derivative(program.densities[density].value, effect);
        measure.push_back(
            {program.densities[density].count,
             {{Effect::Kind::Add, effect, slope, rescaling.shifts[0]},
              {Effect::Kind::Add, effect, derivative(slope, effect), rescaling.shifts[1]}}});
      }
    }
    rescaling.standardise = compileIndependent(workshop.backend, standardise);
    rescaling.measure = compileIndependent(workshop.backend, measure);
  }

  /// The cells that the sampler sets for `index`, if they are consecutive and free of bounds.
  [[nodiscard]] std::optional<runtime::CellRun> freeRun(int index) const {
    const std::vector<Cell> &cells = program.unknowns[index].members.cells;
    const auto size = static_cast<std::int32_t>(cells.size());
    if (standardised.contains(index) && program.unknowns[index].space == Space::Real)
      return runtime::CellRun{standardised.at(index), size};
    if (program.isUnbounded(program.unknowns[index]) && isContiguous(load(column(cells))))
      return runtime::CellRun{cells[0], size};
    return std::nullopt;
  }

  static bool startsIn(const Expr &access, runtime::CellRun run) {
    return access.is(Op::Load) && access[0]->range.lower >= run.first &&
           access[0]->range.upper < run.first + run.count;
  }

  /// Every access must lie wholly inside a window or wholly outside.
  [[nodiscard]] bool suitsAWindow(runtime::CellRun run) const {
    bool clean = run.count >= kShortestWindow;
    const auto outside = [&](Cell cell) {
      clean &= cell < run.first || cell >= run.first + run.count;
    };
    const auto check = [&](const auto &plate) {
      for (const Expr &access : loadsOf(plate.roots()))
        if (clean && (access->candidates || !startsIn(access, run)))
          forEachCell(access, outside);
    };
    std::ranges::for_each(densities, check);
    std::ranges::for_each(request.summation.weights, check);
    for (const Computation &plate : computed) {
      check(plate);
      for (std::size_t k = 0; plate.block && k < plate.block->operands.size(); ++k)
        std::ranges::for_each(plate.block->operands[k].cells, outside);
    }
    return clean;
  }

  void redirect(runtime::Window &window) {
    const runtime::CellRun run = window.cells;
    Rewriter values([&](const Expr &node, Rewriter &) -> std::optional<Expr> {
      return startsIn(node, run)
                 ? std::optional(load(node[0], load(window.toValues), nullptr, node->range))
                 : std::nullopt;
    });
    for (Computation &plate : computed)
      plate.value = values(plate.value);
    std::vector<Effect *> adjoints;
    bool together = true;
    for (std::size_t k = 0; k < loops.size(); ++k)
      for (Effect &effect : loops[k].effects) {
        effect.value = values(effect.value);
        if (!startsIn(effect.place, run)) {
          effect.place = values(effect.place);
          continue;
        }
        together &= effect.place[0] == sequence(run.count, run.first) &&
                    (adjoints.empty() || k < firstSweep);
        effect.place = load(effect.place[0], load(window.toAdjoints), nullptr);
        adjoints.push_back(&effect);
      }
    if (!together || adjoints.empty())
      return;
    window.needsClearing = false;
    adjoints[0]->kind = Effect::Kind::Store;
    for (Effect *later : std::span(adjoints).subspan(1))
      adjoints[0]->value = adjoints[0]->value + std::exchange(later->value, 0.0);
    for (Loop &loop : loops)
      std::erase_if(loop.effects, [](const Effect &effect) {
        return effect.kind == Effect::Kind::Add && effect.value.is(0);
      });
  }

  void addCoordinates() {
    std::vector<int> order = inCoordinateOrder(program, unknowns);
    for (; !order.empty(); order.pop_back()) {
      const std::optional<runtime::CellRun> run = freeRun(order.back());
      if (!run || !suitsAWindow(*run))
        break;
      model.windows.insert(model.windows.begin(), {*run, workshop.scratch(1), workshop.scratch(1)});
    }
    for (const int index : order) {
      const Unknown &unknown = program.unknowns[index];
      if (const std::optional<runtime::CellRun> run = freeRun(index)) {
        model.copied.addFree(run->first, run->count);
      } else if (unknown.space == Space::Centred && request.centredAsFree) {
        for (const Cell cell : unknown.members.cells)
          if (program.bounds.upper[cell] > 0)
            model.copied.addFree(cell, 1);
      } else {
        model.copied.addAll(unknown.space, unknown.members, program.bounds,
                            standardised.contains(index) ? std::optional(standardised.at(index))
                                                         : std::nullopt);
      }
      if (model.copied.size() <= kMostDense)
        model.denseCount = model.copied.size();
    }
    model.coordinates = model.copied;
    for (const runtime::Window &window : model.windows)
      model.coordinates.addFree(window.cells.first, window.cells.count);
  }

  void listAdjoints() {
    std::vector<bool> used(shift);
    for (const int unknown : unknowns) {
      const std::vector<Cell> &cells = program.unknowns[unknown].members.cells;
      for (const Cell cell : cells)
        used[cell] = true;
      if (standardised.contains(unknown))
        std::fill_n(used.begin() + standardised.at(unknown), cells.size(), true);
    }
    for (const runtime::Window &window : model.windows)
      std::fill_n(used.begin() + window.cells.first, window.cells.count, false);
    for (const Computation &plate : computed)
      for (std::int64_t k = 0; k < plate.count; ++k)
        plate.forEachWrite(k, [&](Cell cell) { used[cell] = true; });
    for (Cell cell = 0; cell < shift; ++cell) {
      if (used[cell] && (cell == 0 || !used[cell - 1]))
        model.adjoints.push_back({cell + shift, 0});
      if (used[cell])
        ++model.adjoints.back().count;
    }
  }

  Workshop &workshop;
  const Program &program;
  const GradientRequest &request;
  const UnknownSet &unknowns;
  Cell shift;
  std::vector<Computation> computed;
  std::vector<Density> densities;
  /// The gradient of each density and weight, the reverse sweep of each computed plate, and last
  /// the loops that fill the tables of the sum.
  std::vector<Loop> loops;
  std::size_t firstSweep = 0;
  /// The first standardised cell of each rescaled unknown.
  std::map<int, Cell> standardised;
  runtime::GradientModel model;
};

} // namespace

runtime::GradientModel buildGradient(Workshop &workshop, const GradientRequest &request) {
  return GradientBuilder(workshop, request).build();
}

} // namespace lacewing
