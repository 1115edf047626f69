#include "compiler/ir/Schedule.h"

#include <algorithm>
#include <map>
#include <utility>

namespace lacewing::ir {
namespace {

/// Orders the instances of a cyclic group of plates by depth (Kahn 1962).
class DepthOrder {
public:
  DepthOrder(std::span<const Computation> all, const Writers &index, const Component &group)
      : plates(all), writers(index) {
    for (const int plate : group.vertices) {
      firstVertex[plate] = static_cast<std::int32_t>(vertices.size());
      reads.emplace(plate, Reads(plates[plate]));
      for (std::int32_t k = 0; k < plates[plate].count; ++k)
        vertices.push_back({plate, k});
    }
    waiting.resize(vertices.size());
  }

  void appendTo(std::vector<Stage> &stages) {
    const auto count = static_cast<std::int32_t>(vertices.size());
    const CellIndex users(count, [&](auto note) {
      for (std::int32_t vertex = 0; vertex < count; ++vertex)
        forEachNeed(vertex, [&](std::int32_t need) { note(need, Instance{0, vertex}); });
    });
    for (std::int32_t vertex = 0; vertex < count; ++vertex)
      forEachNeed(vertex, [&](std::int32_t) { ++waiting[vertex]; });
    std::vector<std::int32_t> level = instancesWhere(count, [&](int v) { return waiting[v] == 0; });
    while (!level.empty()) {
      std::vector<std::int32_t> next;
      for (const std::int32_t vertex : level) {
        const auto [plate, instance] = vertices[vertex];
        if (stages.empty() || stages.back().plate != plate)
          stages.push_back({plate, {}});
        stages.back().instances.push_back(instance);
        for (const Instance user : users[vertex])
          if (--waiting[user.index] == 0)
            next.push_back(user.index);
      }
      std::ranges::sort(next);
      level = std::move(next);
    }
    const auto stuck = std::ranges::find_if(waiting, [](int needs) { return needs > 0; });
    if (stuck != waiting.end())
      throw cycleFrom(static_cast<std::int32_t>(stuck - waiting.begin()));
  }

private:
  template <class Visit>
  void forEachNeed(std::int32_t vertex, Visit visit) const {
    reads.at(vertices[vertex].plate)(vertices[vertex].index, [&](Cell cell) {
      if (const auto first = firstVertex.find(writers[cell].plate); first != firstVertex.end())
        visit(first->second + writers[cell].index);
    });
  }

  /// Every vertex that still waits needs another that does, so following them comes round.
  [[nodiscard]] Cycle cycleFrom(std::int32_t vertex) const {
    const auto blocker = [&](std::int32_t from) {
      std::int32_t found = from;
      forEachNeed(from, [&](std::int32_t need) { found = waiting[need] > 0 ? need : found; });
      return found;
    };
    for (std::vector<bool> seen(vertices.size()); !seen[vertex]; vertex = blocker(vertex))
      seen[vertex] = true;
    Cycle cycle;
    std::int32_t at = vertex;
    do {
      const Computation &plate = plates[vertices[at].plate];
      plate.forEachWrite(vertices[at].index,
                         [&](Cell cell) { cycle.links.push_back({plate.origin, cell}); });
      at = blocker(at);
    } while (at != vertex);
    return cycle;
  }

  std::span<const Computation> plates;
  const Writers &writers;
  std::map<int, std::int32_t> firstVertex;
  std::map<int, Reads> reads;
  std::vector<Instance> vertices;
  std::vector<int> waiting;
};

} // namespace

Writers::Writers(std::span<const Computation> plates) {
  Cell last = -1;
  for (const Computation &plate : plates)
    last = std::max(last, plate.block ? std::ranges::max(plate.block->results.cells)
                                      : static_cast<Cell>(plate.target->range.upper));
  writers.resize(last + 1);
  for (std::int32_t plate = 0; plate < std::ssize(plates); ++plate)
    for (std::int32_t k = 0; k < plates[plate].count; ++k)
      plates[plate].forEachWrite(k, [&](Cell cell) { writers[cell] = {plate, k}; });
}

std::vector<std::vector<int>> Writers::needs(std::span<const Computation> plates) const {
  std::vector<std::vector<int>> needs(plates.size());
  std::vector<int> lastReader(plates.size(), -1);
  for (int plate = 0; plate < std::ssize(plates); ++plate) {
    const auto note = [&](Cell cell) {
      const int writer = (*this)[cell].plate;
      if (writer >= 0 && std::exchange(lastReader[writer], plate) != plate)
        needs[plate].push_back(writer);
    };
    for (const Expr &access : loadsOf(plates[plate].roots()))
      forEachCell(access, note);
    if (plates[plate].block)
      for (const CellLists &operand : plates[plate].block->operands)
        std::ranges::for_each(operand.cells, note);
  }
  return needs;
}

std::vector<Stage> schedule(std::span<const Computation> plates) {
  std::vector<Stage> stages;

  const Writers writers(plates);
  for (const Component &group : components(writers.needs(plates))) {
    if (group.cyclic)
      DepthOrder(plates, writers, group).appendTo(stages);
    else
      stages.push_back({group.vertices[0], {}});
  }
  return stages;
}

std::vector<Computation> neededFor(std::span<const Computation> plates, std::vector<bool> &wanted) {
  const auto cellCount = static_cast<Cell>(wanted.size());
  const Writers writers(plates);
  const std::vector<Reads> reads(plates.begin(), plates.end());
  std::vector<Cell> pending = instancesWhere(
      cellCount, [&](Cell cell) { return wanted[cell] && writers[cell].plate >= 0; });
  std::vector<bool> expanded(cellCount);
  while (!pending.empty()) {
    const Cell next = pending.back();
    pending.pop_back();
    const Instance writer = writers[next];
    if (writer.plate < 0 || expanded[next])
      continue;
    plates[writer.plate].forEachWrite(writer.index, [&](Cell cell) { expanded[cell] = true; });
    reads[writer.plate](writer.index, [&](Cell cell) {
      if (!wanted[cell])
        pending.push_back(cell);
      wanted[cell] = true;
    });
  }
  return restrictToCells(plates, [&](Cell cell) { return wanted[cell]; });
}

std::vector<bool> cellsRead(std::span<const Density> densities, Cell cellCount) {
  std::vector<bool> read(cellCount);
  for (const Density &density : densities)
    for (const Expr &access : loadsOf(density.roots()))
      forEachCell(access, [&](Cell cell) { read[cell] = true; });
  return read;
}

} // namespace lacewing::ir
