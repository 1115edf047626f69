#include "compiler/analysis/Censoring.h"

#include "compiler/analysis/Derivative.h"
#include "compiler/analysis/Sufficiency.h"
#include "compiler/bind/Bounds.h"
#include "compiler/bind/Inline.h"
#include "compiler/ir/Schedule.h"

#include <algorithm>
#include <utility>

namespace lacewing {
namespace {

using namespace ir;

/// Marks the cells that matter to anything but the value of their own density.
std::vector<bool> findCellsInUse(const Program &program, std::span<const Cell> monitored) {
  std::vector<bool> used(program.cellCount());
  for (const Cell cell : monitored)
    used[cell] = true;
  for (const Density &density : program.densities) {
    std::vector<Expr> accesses = loadsOf({density.value});
    if (program.mayBeCensored(density))
      std::erase_if(accesses, [own = program.nodeCell(density)](const Expr &access) {
        return access[0] == own && !access->candidates;
      });
    std::ranges::copy(loadsOf({density.domain, density.support}), std::back_inserter(accesses));
    for (const Expr &access : accesses)
      forEachCell(access, [&](Cell cell) { used[cell] = true; });
  }
  std::vector<Computation> plates = program.computations;
  std::ranges::copy(program.draws, std::back_inserter(plates));
  static_cast<void>(neededFor(plates, used));
  return used;
}

/// The bounds of a real cell lie just inside those that the model gives.
Expr closedBound(const std::vector<double> &bounds, const Expr &cell, std::int64_t count) {
  return tabulate(count, [&](std::int64_t k) {
    const double bound = bounds[cell.wholeAt(k)];
    return std::abs(bound) == DBL_MIN ? 0 : bound;
  });
}

/// For instances that are alike in which of their ends are infinite or zero.
Expr logMassOf(const Program &program, const Tails &tails) {
  const Expr lower = closedBound(program.bounds.lower, tails.cell, tails.count);
  const Expr upper = closedBound(program.bounds.upper, tails.cell, tails.count);
  const auto at = [&](const Expr &tail, const Expr &x) {
    return Rewriter([&](const Expr &node, Rewriter &) {
      return node.is(Op::Load) && node[0] == tails.cell ? std::optional(x) : std::nullopt;
    })(tail);
  };
  if (upper.is(INFINITY))
    return lower.is(-INFINITY) ? 0.0 : at(tails.above, lower);
  if (lower.is(-INFINITY) || at(tails.above, lower).is(0))
    return at(tails.below, upper);
  return logMassBetween(at(tails.below, lower), at(tails.above, lower), at(tails.below, upper),
                        at(tails.above, upper));
}

Tails restrictTails(const Tails &tails, std::span<const std::int32_t> instances) {
  Rewriter gather = gathering(instances);
  return {tails.origin, std::ssize(instances), gather(tails.cell), gather(tails.below),
          gather(tails.above)};
}

std::vector<Density> findMasses(Program &program, const std::vector<bool> &used) {
  std::vector<Density> masses;
  for (const Tails &all : program.tails) {
    const std::vector<std::int32_t> unused = instancesWhere(all.count, [&](std::int32_t k) {
      return program.roles[all.cell.wholeAt(k)] == Role::Parameter && !used[all.cell.wholeAt(k)];
    });
    if (unused.empty())
      continue;
    const Tails free = restrictTails(all, unused);
    const Expr lower = closedBound(program.bounds.lower, free.cell, free.count);
    const Expr upper = closedBound(program.bounds.upper, free.cell, free.count);
    const std::vector<Expr> ends{equal(lower, -INFINITY), equal(lower, 0.0),
                                 equal(upper, INFINITY)};
    for (const std::vector<std::int32_t> &alike :
         groupBy(ends, free.count, free.count)->members()) {
      const Tails part = restrictTails(free, alike);
      const Expr mass = logMassOf(program, part);
      if (!operandsOfJumps(mass).empty())
        continue;
      const Cell base = program.arrays[program.origins[part.origin].array].base;
      masses.push_back({.origin = part.origin,
                        .count = part.count,
                        .node = part.cell - base,
                        .value = mass,
                        .evidence = true});
      for (std::int64_t k = 0; k < part.count; ++k)
        program.roles[part.cell.wholeAt(k)] = Role::Integrated;
    }
  }
  return masses;
}

/// The conditions that the nodes' densities put on their parameters stay.
void dropIntegrated(Program &program) {
  const auto isGone = [&](Cell cell) { return program.roles[cell] == Role::Integrated; };
  std::vector<Density> kept;
  for (const Density &density : program.densities) {
    if (!program.mayBeCensored(density) ||
        program.arrays[program.origins[density.origin].array].base < 0) {
      kept.push_back(density);
      continue;
    }
    const Expr cell = program.nodeCell(density);
    for (const bool gone : {false, true}) {
      const std::vector<std::int32_t> instances = instancesWhere(
          density.count, [&](std::int32_t k) { return isGone(cell.wholeAt(k)) == gone; });
      if (instances.empty() || (gone && density.domain.is(1) && density.support.is(1)))
        continue;
      kept.push_back(density.restrictedTo(instances));
      if (gone)
        kept.back().value = 0.0;
    }
  }
  program.densities = std::move(kept);
  for (Unknown &unknown : program.unknowns) {
    const CellLists members = std::exchange(unknown.members, {});
    for (std::size_t member = 0; member < members.size(); ++member)
      if (!isGone(members[member][0]))
        unknown.members.add(members[member]);
  }
  std::erase_if(program.unknowns,
                [](const Unknown &unknown) { return unknown.members.size() == 0; });
  program.centres = restrictToCells(program.centres, std::not_fn(isGone));
}

} // namespace

void integrateCensored(Program &program, std::span<const Cell> monitored) {
  if (program.tails.empty())
    return;
  std::vector<Density> masses = findMasses(program, findCellsInUse(program, monitored));
  if (masses.empty())
    return;
  dropIntegrated(program);
  // The new terms go through the passes that the others have had.
  std::vector<Density> others = std::exchange(program.densities, std::move(masses));
  inlineComputations(program);
  absorbBounds(program);
  reduceToSufficientStatistics(program);
  program.densities.insert(program.densities.begin(), others.begin(), others.end());
}

} // namespace lacewing
