#include "compiler/codegen/LocalKernels.h"

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;

/// Runs `loop`, which may use the Owner leaf, on the instances that one of `colourCount` colours
/// touches.
///
/// One listed kernel serves any colour, but runs an instance at a time. Where a colour is worth
/// code of its own, it gets a plate of just its instances, which is vectorised.
void addLocalCall(Backend &backend, Loop loop, const ColourClass::Touched &touched, Cell results,
                  std::size_t colourCount, runtime::Routine &routine) {
  constexpr std::size_t kFewColours = 4;
  constexpr std::int64_t kLongList = 32;
  const std::int64_t count = std::ssize(touched.instances);
  std::vector<Cell> owners = touched.owners;
  for (Cell &cell : owners)
    cell += results;
  const Expr ownerColumn = column(owners);
  const bool whole = count == loop.count;
  if (colourCount > 1 && !(whole && ownerColumn->uniform) &&
      (colourCount > kFewColours || count < kLongList)) {
    loop.listed = true;
    routine.add(backend.compile(loop), {touched.instances, std::move(owners)});
    return;
  }
  Rewriter gather = gathering(touched.instances);
  Rewriter withOwners = substitution({{owner(), ownerColumn}});
  for (Effect &effect : loop.effects)
    for (Expr *part : {&effect.place, &effect.value})
      *part = withOwners(whole ? *part : gather(*part));
  loop.count = count;
  routine.add(backend.compile(loop));
}

} // namespace

runtime::Conditionals buildConditionals(Workshop &workshop, const UnknownSet &unknowns,
                                        const CellLists &members,
                                        const std::function<Density(const Density &)> &reshape) {
  const Program &program = workshop.program;
  runtime::Conditionals conditionals{program.unknowns[*unknowns.begin()].space,
                                     {},
                                     workshop.scratch(std::ssize(members)),
                                     &program.bounds};
  std::map<int, Loop> loops;
  for (const int density : workshop.dependence.densitiesOf(unknowns)) {
    const Density part = workshop.partInvolving(program.densities[density], unknowns);
    loops[density] = {part.count, densityEffects(reshape ? reshape(part) : part, owner())};
  }
  std::vector<ColourClass> classes = workshop.blankets().colour(members);
  for (ColourClass &group : classes) {
    runtime::Conditionals::Colour &colour = conditionals.colours.emplace_back(
        std::move(group.members),
        compileStages(workshop.backend, workshop.dependence.stored, group.refresh));
    for (const auto &[density, touched] : group.densities)
      addLocalCall(workshop.backend, loops.at(density), touched, conditionals.results,
                   classes.size(), colour.density);
  }
  return conditionals;
}

runtime::ConjugateModel buildConjugate(Workshop &workshop, int unknown,
                                       const ConjugateUpdate &update) {
  const Program &program = workshop.program;
  runtime::ConjugateModel model{update.family,
                                {},
                                workshop.shifts(),
                                workshop.compile(workshop.dependence.descendantsOf({unknown})),
                                &program.bounds};
  std::map<int, Loop> loops;
  for (auto [density, effects] : update.coefficients) {
    for (Effect &effect : effects)
      effect.shift = model.shifts.at(effect.shift);
    loops[density] = {program.densities[density].count, std::move(effects)};
  }
  const CellLists &members = program.unknowns[unknown].members;
  if (update.independent) {
    std::vector<Loop> all;
    for (const auto &[density, loop] : loops)
      all.push_back(loop);
    model.colours.push_back({members, compileIndependent(workshop.backend, all)});
    return model;
  }
  std::vector<ColourClass> classes = workshop.blankets().colour(members);
  for (ColourClass &group : classes) {
    runtime::ConjugateModel::Colour &colour = model.colours.emplace_back(std::move(group.members));
    for (const auto &[density, touched] : group.densities)
      if (loops.contains(density))
        addLocalCall(workshop.backend, loops.at(density), touched, 0, classes.size(),
                     colour.coefficients);
  }
  return model;
}

} // namespace lacewing
