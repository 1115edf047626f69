#include "compiler/analysis/Dependence.h"

#include <fmt/core.h>

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;

std::vector<Computation> storedPlates(const Program &program) {
  std::vector<bool> wanted = cellsRead(program.densities, program.cellCount());
  std::vector<Computation> plates = program.computations;
  std::erase_if(plates, std::mem_fn(&Computation::isCut));
  return neededFor(plates, wanted);
}

/// Inserts the values that are not negative; runs of one value are common and cheap.
struct Collector {
  std::set<int> &values;
  int last = -1;
  void operator()(int value) {
    if (value >= 0 && value != last)
      values.insert(last = value);
  }
};

} // namespace

bool overlap(const UnknownSet &a, const UnknownSet &b) {
  return a.size() > b.size()
             ? overlap(b, a)
             : std::ranges::any_of(a, [&](int unknown) { return b.contains(unknown); });
}

Dependence::Dependence(const Program &bound)
    : program(bound), stored(storedPlates(bound)), writers(stored), owners(bound.cellCount(), -1),
      storedUnknowns(stored.size()), readers(bound.unknowns.size()) {
  for (int unknown = 0; unknown < std::ssize(program.unknowns); ++unknown)
    for (const Cell cell : program.unknowns[unknown].members.cells)
      owners[cell] = unknown;

  const std::vector<std::vector<int>> needs = writers.needs(stored);
  for (const Component &group : components(needs)) {
    UnknownSet behind;
    Collector note{behind};
    for (const int plate : group.vertices) {
      const Reads reads(stored[plate]);
      for (std::int64_t k = 0; k < stored[plate].count; ++k)
        reads(k, [&](Cell cell) { note(owners[cell]); });
      for (const int need : needs[plate])
        behind.insert(storedUnknowns[need].begin(), storedUnknowns[need].end());
    }
    for (const int plate : group.vertices)
      storedUnknowns[plate] = behind;
  }
  for (int density = 0; density < std::ssize(program.densities); ++density)
    for (const int unknown : unknownsIn(program.densities[density].roots()))
      readers[unknown].push_back(density);
}

const Dependence::Sources &Dependence::sources(const Expr &access) const {
  const auto [entry, fresh] = known.try_emplace(access);
  if (fresh) {
    std::set<int> plates;
    Collector noteUnknown{entry->second.direct};
    Collector notePlate{plates};
    forEachCell(access, [&](Cell cell) {
      noteUnknown(owners[cell]);
      notePlate(writers[cell].plate);
    });
    for (const int plate : plates)
      entry->second.indirect.insert(storedUnknowns[plate].begin(), storedUnknowns[plate].end());
  }
  return entry->second;
}

UnknownSet Dependence::unknownsIn(const std::vector<Expr> &roots) const {
  UnknownSet found;
  for (const Expr &access : loadsOf(roots)) {
    const auto &[direct, indirect] = sources(access);
    found.insert(direct.begin(), direct.end());
    found.insert(indirect.begin(), indirect.end());
  }
  return found;
}

std::vector<int> Dependence::densitiesOf(const UnknownSet &unknowns) const {
  std::set<int> found;
  for (const int unknown : unknowns)
    found.insert(readers[unknown].begin(), readers[unknown].end());
  return {found.begin(), found.end()};
}

UnknownSet Dependence::connectedTo(UnknownSet start, const UnknownSet &candidates) const {
  for (std::size_t before = 0; before != start.size();) {
    before = start.size();
    for (const int density : densitiesOf(start))
      for (const int unknown : unknownsIn(program.densities[density].roots()))
        if (candidates.contains(unknown))
          start.insert(unknown);
  }
  return start;
}

std::vector<Computation> Dependence::descendantsOf(const UnknownSet &unknowns,
                                                   const UnknownSet &except) const {
  std::vector<Computation> found;
  for (std::size_t plate = 0; plate < stored.size(); ++plate)
    if (overlap(storedUnknowns[plate], unknowns) && !overlap(storedUnknowns[plate], except))
      found.push_back(stored[plate]);
  return found;
}

std::vector<Computation> Dependence::throughCuts() const {
  if (std::ranges::none_of(program.computations, &Computation::isCut))
    return {};
  std::vector<bool> wanted = cellsRead(program.densities, program.cellCount());
  std::vector<Computation> plates = neededFor(program.computations, wanted);
  return std::ranges::any_of(plates, &Computation::isCut) ? plates : std::vector<Computation>();
}

std::string Dependence::describe(const Density &density) const {
  const Origin &origin = program.origins[density.origin];
  return fmt::format("{} ~ {}", origin.target, origin.distribution);
}

} // namespace lacewing
