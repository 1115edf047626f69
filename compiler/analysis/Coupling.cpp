#include "compiler/analysis/Coupling.h"

#include "runtime/model/Coordinates.h"

#include <algorithm>
#include <utility>

namespace lacewing {
namespace {

using namespace ir;
using Clique = std::vector<std::int32_t>;

void tidy(Clique &clique) {
  std::ranges::sort(clique);
  clique.erase(std::ranges::unique(clique).begin(), clique.end());
}

class CouplingFinder {
public:
  CouplingFinder(const Dependence &graph, double mostEntries)
      : dependence(graph), program(graph.program), room(mostEntries), widths(program.cellCount()) {
    found.coordinates.assign(program.cellCount(), -1);
  }

  void addCoordinates(const Unknown &unknown) {
    for (std::size_t member = 0; member < unknown.members.size(); ++member) {
      const std::span<const Cell> cells = unknown.members[member];
      if (unknown.space == Space::Centred) {
        Clique sum;
        for (const Cell cell : cells)
          if (program.bounds.upper[cell] > 0)
            sum.push_back(place({&cell, 1}, 1));
        if (!sum.empty())
          found.sums.push_back(std::move(sum));
      } else if (unknown.space == Space::Real) {
        place(cells, 1);
      } else {
        runtime::Coordinates own;
        own.add(unknown.space, cells, program.bounds);
        place(cells, static_cast<std::int32_t>(own.size()));
        Clique all;
        note(cells[0], all);
        join(all);
      }
    }
  }

  void addStored() {
    const std::vector<Reads> reads(dependence.stored.begin(), dependence.stored.end());
    for (const Stage &stage : schedule(dependence.stored))
      for (const Computation &plate = dependence.stored[stage.plate];
           const std::int32_t k : stage.instancesOf(plate)) {
        Clique behind;
        reads[stage.plate](k, [&](Cell cell) { note(cell, behind); });
        tidy(behind);
        plate.forEachWrite(k, [&](Cell cell) {
          room -= static_cast<double>(behind.size());
          if (room > 0)
            supports[cell] = behind;
        });
      }
  }

  /// What all instances read is joined once to each other coordinate.
  void addDensity(const Density &density) {
    std::vector<Expr> accesses = loadsOf({density.value});
    Clique common;
    std::erase_if(accesses, [&](const Expr &access) {
      if (access[0]->uniform)
        forEachCell(access, [&](Cell cell) { note(cell, common); });
      return access[0]->uniform;
    });
    join(common);
    std::vector<bool> seen(size);
    Clique own;
    Clique last;
    for (std::int64_t k = 0; k < density.count && room > 0; ++k, own.swap(last)) {
      own.clear();
      for (const Expr &access : accesses)
        forEachCell(access, k, [&](Cell cell) { note(cell, own); });
      tidy(own);
      if (own == last)
        continue;
      join(own);
      for (const std::int32_t i : own) {
        for (std::size_t j = 0; !seen[i] && j < common.size(); ++j, --room)
          entries.emplace_back(i, common[j]);
        seen[i] = true;
      }
    }
  }

  void addSums(const Summation &summation) {
    const std::vector<std::int32_t> sums = summation.sum.representatives();
    std::vector<Clique> cliques(sums.size());
    for (const Summation::Weight &weight : summation.weights) {
      const std::vector<Expr> accesses = loadsOf({weight.value});
      for (std::int64_t k = 0; k < weight.count; ++k)
        for (const Expr &access : accesses)
          forEachCell(access, k,
                      [&](Cell cell) { note(cell, cliques[sums[weight.entry.wholeAt(k)]]); });
    }
    std::ranges::for_each(cliques, tidy);
    for (Clique clique : std::set(cliques.begin(), cliques.end()))
      join(clique);
  }

  std::optional<Coupling> finish() {
    if (room <= 0)
      return std::nullopt;
    found.pattern = std::make_shared<const runtime::SparsePattern>(size, entries);
    return std::move(found);
  }

private:
  std::int32_t place(std::span<const Cell> cells, std::int32_t width) {
    for (const Cell cell : cells) {
      found.coordinates[cell] = size;
      widths[cell] = width;
    }
    return std::exchange(size, size + width);
  }

  void note(Cell cell, Clique &clique) const {
    for (std::int32_t k = 0; k < widths[cell]; ++k)
      clique.push_back(found.coordinates[cell] + k);
    if (const auto behind =
            dependence.writers[cell].plate < 0 ? supports.end() : supports.find(cell);
        behind != supports.end())
      clique.insert(clique.end(), behind->second.begin(), behind->second.end());
  }

  void join(Clique &clique) {
    tidy(clique);
    room -= 0.5 * static_cast<double>(clique.size()) * static_cast<double>(clique.size());
    for (std::size_t i = 0; i < clique.size() && room > 0; ++i)
      for (std::size_t j = 0; j < i; ++j)
        entries.emplace_back(clique[i], clique[j]);
  }

  const Dependence &dependence;
  const Program &program;
  double room;
  Coupling found;
  std::int32_t size = 0;
  /// By cell, the number of coordinates on which it depends directly.
  std::vector<std::int32_t> widths;
  /// The coordinates behind each stored cell.
  std::unordered_map<Cell, Clique> supports;
  std::vector<runtime::SparsePattern::Entry> entries;
};

} // namespace

std::vector<int> inCoordinateOrder(const Program &program, const UnknownSet &unknowns) {
  constexpr std::size_t kLong = 256;
  std::vector<int> order(unknowns.begin(), unknowns.end());
  std::ranges::stable_sort(order, {}, [&](int index) {
    const Unknown &unknown = program.unknowns[index];
    return std::pair(unknown.members.cells.size() >= kLong && program.isUnbounded(unknown),
                     unknown.members.cells.size());
  });
  return order;
}

std::optional<Coupling> findCoupling(const Dependence &dependence, const Summation &summation,
                                     const UnknownSet &unknowns, double mostEntries) {
  const Program &program = dependence.program;
  CouplingFinder finder(dependence, mostEntries);
  for (const int unknown : inCoordinateOrder(program, unknowns))
    finder.addCoordinates(program.unknowns[unknown]);
  finder.addStored();
  for (const Density &density : summation.densitiesOf(dependence, unknowns))
    finder.addDensity(density);
  finder.addSums(summation);
  return finder.finish();
}

} // namespace lacewing
