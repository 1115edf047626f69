#include "compiler/analysis/Blankets.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace lacewing {
namespace {

using namespace ir;

CellIndex indexReaders(const Dependence &dependence) {
  return {dependence.program.cellCount(), [&](auto note) {
            std::int32_t number = 0;
            const auto addPlate = [&](const auto &plate) {
              const Reads reads(plate);
              for (std::int32_t k = 0; k < plate.count; ++k)
                reads(k, [&](Cell cell) { note(cell, Instance{number, k}); });
              ++number;
            };
            std::ranges::for_each(dependence.stored, addPlate);
            std::ranges::for_each(dependence.program.densities, addPlate);
          }};
}

struct Visit {
  /// The last member whose blanket held the instance.
  std::int32_t member = -1;
  /// One bit for each of the first 64 colours that touch it.
  std::uint64_t colours = 0;
};

} // namespace

Blankets::Blankets(const Dependence &graph)
    : dependence(graph), readers(indexReaders(graph)), cyclic(graph.stored.size()) {
  for (const Computation &plate : dependence.stored) {
    counts.push_back(plate.count);
    ranks.emplace_back(plate.count);
  }
  for (const Density &plate : dependence.program.densities)
    counts.push_back(plate.count);
  std::int32_t next = 0;
  for (const Stage &stage : schedule(dependence.stored)) {
    cyclic[stage.plate] = !stage.instances.empty();
    for (const std::int32_t instance : stage.instances)
      ranks[stage.plate][instance] = next++;
    if (stage.instances.empty())
      std::ranges::generate(ranks[stage.plate], [&] { return next++; });
  }
}

std::vector<Stage> Blankets::inOrder(std::vector<Instance> stored) const {
  std::ranges::sort(stored, {}, [&](Instance entry) { return ranks[entry.plate][entry.index]; });
  std::vector<Stage> stages;
  for (const auto [plate, instance] : stored) {
    if (stages.empty() || stages.back().plate != plate)
      stages.push_back({plate, {}});
    stages.back().instances.push_back(instance);
  }
  for (Stage &stage : stages)
    if (!cyclic[stage.plate] && std::ssize(stage.instances) == counts[stage.plate])
      stage.instances.clear();
  return stages;
}

void Blankets::dropParents(Cell cell, std::vector<Instance> &blanket) const {
  const Program &program = dependence.program;
  const auto densityOf = [&](Instance entry) -> const Density * {
    const std::int64_t index = entry.plate - std::ssize(dependence.stored);
    return index >= 0 && program.origins[program.densities[index].origin].undirected
               ? &program.densities[index]
               : nullptr;
  };
  const auto nodeOf = [&](Instance entry) {
    const Density &density = *densityOf(entry);
    return program.arrays[program.origins[density.origin].array].base +
           density.node.wholeAt(entry.index);
  };
  std::set<Cell> parents;
  const std::function<void(Cell)> climb = [&](Cell read) {
    if (const Instance writer = dependence.writers[read];
        parents.insert(read).second && writer.plate >= 0)
      Reads{dependence.stored[writer.plate]}(writer.index, climb);
  };
  for (const Instance entry : blanket)
    if (densityOf(entry) && nodeOf(entry) == cell)
      Reads{*densityOf(entry)}(entry.index, climb);
  parents.erase(cell);
  std::erase_if(blanket, [&](Instance entry) {
    return densityOf(entry) && parents.contains(nodeOf(entry)) &&
           dependence.unknownAt(nodeOf(entry)) >= 0;
  });
}

std::vector<ColourClass> Blankets::colour(const CellLists &members) const {
  const auto storedCount = static_cast<std::int32_t>(dependence.stored.size());
  std::vector<std::vector<Visit>> visits(counts.size());
  struct Draft {
    CellLists members;
    std::vector<Instance> stored;
    std::map<int, std::vector<std::pair<std::int32_t, std::int32_t>>> terms;
  };
  std::vector<Draft> drafts;
  std::vector<Instance> blanket;
  for (std::int32_t member = 0; member < std::ssize(members); ++member) {
    blanket.clear();
    std::uint64_t taken = 0;
    const auto reach = [&](Cell cell) {
      for (const Instance reader : readers[cell]) {
        visits[reader.plate].resize(counts[reader.plate]);
        Visit &visit = visits[reader.plate][reader.index];
        taken |= visit.colours;
        if (std::exchange(visit.member, member) != member)
          blanket.push_back(reader);
      }
    };
    std::ranges::for_each(members[member], reach);
    std::size_t next = 0;
    while (next < blanket.size())
      if (const auto [plate, instance] = blanket[next++]; plate < storedCount)
        dependence.stored[plate].forEachWrite(instance, reach);

    // A member that clashes with all of the first 64 colours gets one of its own.
    const std::size_t chosen = ~taken != 0 ? std::countr_one(taken) : drafts.size();
    drafts.resize(std::max(drafts.size(), chosen + 1));
    Draft &draft = drafts[chosen];
    for (const Instance entry : blanket)
      visits[entry.plate][entry.index].colours |= chosen < 64 ? std::uint64_t{1} << chosen : 0;
    if (const Cell cell = members[member][0]; dependence.isUndirected(dependence.unknownAt(cell)))
      dropParents(cell, blanket);
    for (const Instance entry : blanket) {
      if (entry.plate < storedCount)
        draft.stored.push_back(entry);
      else
        draft.terms[entry.plate - storedCount].emplace_back(entry.index, draft.members.size());
    }
    draft.members.add(members[member]);
  }

  std::vector<ColourClass> classes;
  for (Draft &draft : drafts) {
    ColourClass &result =
        classes.emplace_back(std::move(draft.members), inOrder(std::move(draft.stored)));
    for (auto &[density, terms] : draft.terms) {
      std::ranges::sort(terms);
      ColourClass::Touched &touched = result.densities[density];
      for (const auto &[instance, owner] : terms) {
        touched.instances.push_back(instance);
        touched.owners.push_back(owner);
      }
    }
  }
  return classes;
}

} // namespace lacewing
