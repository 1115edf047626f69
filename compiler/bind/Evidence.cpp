#include "compiler/bind/Evidence.h"

#include "compiler/ir/Schedule.h"

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;

/// Marks the ancestors of the evidence. A stochastic node is marked at its leader.
std::vector<bool> findInformed(const Program &program) {
  const std::vector<Density> &densities = program.densities;
  const Writers writers(program.computations);
  const CellIndex priors(program.cellCount(), [&](auto note) {
    for (std::int32_t plate = 0; plate < std::ssize(densities); ++plate) {
      if (densities[plate].evidence)
        continue;
      const Expr cell = program.nodeCell(densities[plate]);
      for (std::int32_t k = 0; k < densities[plate].count; ++k)
        note(cell.wholeAt(k), Instance{plate, k});
    }
  });
  const std::vector<Reads> computationReads(program.computations.begin(),
                                            program.computations.end());
  const std::vector<Reads> densityReads(densities.begin(), densities.end());

  std::vector<bool> informed(program.cellCount());
  std::vector<Cell> pending;
  std::int64_t inDoubt = 0;
  for (Cell cell = 0; cell < program.cellCount(); ++cell)
    inDoubt += program.roles[cell] == Role::Parameter && program.leaders[cell] == cell ? 1 : 0;

  const auto mark = [&](Cell cell) {
    const Cell leader = program.leaders[cell];
    if (informed[leader])
      return;
    informed[leader] = true;
    pending.push_back(leader);
    inDoubt -= program.roles[leader] == Role::Parameter ? 1 : 0;
  };
  for (const Density &density : densities)
    for (const Expr &access : density.evidence ? loadsOf(density.roots()) : std::vector<Expr>())
      forEachCell(access, mark);
  // A node that cannot be simulated stays, even if its density is flat and so reads nothing.
  const Writers simulators(program.draws);
  for (const Unknown &unknown : program.unknowns)
    for (const Cell cell : unknown.members.cells)
      if (simulators[cell].plate < 0)
        mark(cell);
  while (!pending.empty() && inDoubt > 0) {
    const Cell cell = pending.back();
    pending.pop_back();
    if (const Instance writer = writers[cell]; writer.plate >= 0) {
      program.computations[writer.plate].forEachWrite(
          writer.index, [&](Cell sibling) { informed[sibling] = true; });
      computationReads[writer.plate](writer.index, mark);
    }
    for (const Instance prior : priors[cell])
      densityReads[prior.plate](prior.index, mark);
  }
  return informed;
}

/// Drops the plates of temporaries that nothing reads, such as those for draws that are never made.
void dropUnusedTemporaries(Program &program) {
  std::vector<Computation> &plates = program.computations;
  const Writers writers(plates);
  const std::vector<std::vector<int>> needs = writers.needs(plates);
  std::vector<int> pending;
  const auto keepSources = [&](const auto &plate) {
    for (const Expr &access : loadsOf(plate.roots()))
      forEachCell(access, [&](Cell cell) {
        if (const int writer = writers[cell].plate;
            writer >= 0 && (pending.empty() || pending.back() != writer))
          pending.push_back(writer);
      });
  };
  std::ranges::for_each(program.densities, keepSources);
  std::ranges::for_each(program.centres, keepSources);
  std::ranges::for_each(program.draws, keepSources);
  for (int plate = 0; plate < std::ssize(plates); ++plate)
    if (!plates[plate].block && !program.arrayOf(plates[plate].target.wholeAt(0)).name.empty())
      pending.push_back(plate);
  std::vector<bool> used(plates.size());
  while (!pending.empty()) {
    const int plate = pending.back();
    pending.pop_back();
    if (!used[plate])
      pending.insert(pending.end(), needs[plate].begin(), needs[plate].end());
    used[plate] = true;
  }
  std::erase_if(plates, [&](const Computation &plate) { return !used[&plate - plates.data()]; });
}

} // namespace

void separatePredictive(Program &program) {
  const std::vector<bool> informed = findInformed(program);
  for (Unknown &unknown : program.unknowns) {
    CellLists kept;
    for (std::size_t member = 0; member < unknown.members.size(); ++member) {
      const std::span<const Cell> cells = unknown.members[member];
      if (informed[program.leaders[cells[0]]])
        kept.add(cells);
      else
        for (const Cell cell : cells)
          program.roles[cell] = Role::Predictive;
    }
    unknown.members = std::move(kept);
  }
  std::erase_if(program.unknowns,
                [](const Unknown &unknown) { return unknown.members.size() == 0; });

  for (Density &density : program.densities) {
    if (density.evidence)
      continue;
    const Expr cell = program.nodeCell(density);
    const std::vector<std::int32_t> kept =
        instancesWhere(density.count, [&](std::int32_t k) { return informed[cell.wholeAt(k)]; });
    if (kept.empty())
      density.count = 0;
    else if (std::ssize(kept) < density.count)
      density = density.restrictedTo(kept);
  }
  std::erase_if(program.densities, [](const Density &density) { return density.count == 0; });
  program.centres = restrictToCells(
      program.centres, [&](Cell cell) { return program.roles[cell] == Role::Parameter; });
  program.draws = restrictToCells(
      program.draws, [&](Cell cell) { return program.roles[cell] == Role::Predictive; });
  dropUnusedTemporaries(program);
}

} // namespace lacewing
