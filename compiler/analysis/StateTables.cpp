#include "compiler/analysis/StateTables.h"

#include "compiler/analysis/Histories.h"

#include <fmt/core.h>

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;
using Settings = std::array<StateCases::Setting, 2>;
using Layer = runtime::DiscreteForest::Layer;

class TableBuilder {
public:
  TableBuilder(const StateCases &written, Summation &result)
      : cases(written), variables(written.variables), summation(result), nodes(variables.size()) {}

  /// Returns false if the links form a loop.
  bool findTrees() {
    const CellIndex links(static_cast<Cell>(variables.size()), [&](auto note) {
      forEachInstance([&](std::size_t, std::int32_t, const Settings &free) {
        if (free[1].variable < 0)
          return;
        note(free[0].variable, Instance{0, free[1].variable});
        note(free[1].variable, Instance{0, free[0].variable});
      });
    });
    for (std::int32_t root = 0; root < std::ssize(variables); ++root) {
      if (nodes[root].tree >= 0 || !variables[root].isFree())
        continue;
      const auto tree = static_cast<std::int32_t>(trees.size());
      std::vector<std::int32_t> &members = trees.emplace_back(1, root);
      nodes[root].tree = tree;
      for (std::size_t next = 0; next < members.size(); ++next)
        for (const std::int32_t from = members[next]; const Instance link : links[from]) {
          Node &node = nodes[link.index];
          if (node.tree < 0) {
            node = {tree, static_cast<std::int32_t>(members.size()), from, nodes[from].depth + 1};
            members.push_back(link.index);
          } else if (node.parent != from && nodes[from].parent != link.index) {
            return false;
          }
        }
    }
    return true;
  }

  Summation::Group build(const UnknownSet &group, std::string_view roots) {
    findOriginals();
    layOut();
    for (const StateCases::Case &own : cases.cases)
      addWeights(own);
    std::size_t free = 0;
    for (const std::vector<std::int32_t> &members : trees)
      free += members.size();
    const std::size_t distinct =
        std::ranges::count_if(copies, [](double count) { return count > 0; });
    std::string method = free > trees.size()
                             ? fmt::format("by the forward algorithm on {} {}", trees.size(),
                                           trees.size() == 1 ? "chain or tree" : "chains or trees")
                             : fmt::format("over the states of {} {}", free,
                                           fmt::format(fmt::runtime(roots), free == 1 ? "" : "s"));
    if (distinct < trees.size())
      method += fmt::format(", of which {} are distinct", distinct);
    if (free < variables.size())
      method += fmt::format("; the data fix {} more", variables.size() - free);
    return {group, method, free > trees.size()};
  }

private:
  struct Node {
    std::int32_t tree = -1;
    /// Its place in the tree, which is after that of its parent.
    std::int32_t rank = 0;
    std::int32_t parent = -1;
    std::int32_t depth = 0;
    /// Set in a tree that is its own original.
    std::int32_t layer = 0;
    std::int32_t index = 0;
  };

  /// With those of forced variables left out, and the rest first.
  [[nodiscard]] Settings freeOf(Settings settings) const {
    for (StateCases::Setting &setting : settings)
      if (setting.variable >= 0 && !variables[setting.variable].isFree())
        setting = {};
    if (settings[0].variable == settings[1].variable)
      settings[1] = {};
    return settings[0].variable < 0 ? Settings{settings[1], {}} : settings;
  }

  /// Visits the allowed instances that set a free variable.
  template <class Visit>
  void forEachInstance(Visit visit) const {
    for (std::size_t index = 0; index < cases.cases.size(); ++index)
      for (std::int32_t k = 0; const Settings &settings : cases.cases[index].settings) {
        if (const Settings free = freeOf(settings); free[0].variable >= 0 && cases.allows(settings))
          visit(index, k, free);
        ++k;
      }
  }

  /// Trees are identical if they list the same states and the same terms in the same places.
  void findOriginals() {
    const auto treeCount = std::ssize(trees);
    originals = instancesWhere(treeCount, [](int) { return true; });
    copies.assign(treeCount, 1);
    std::vector<std::vector<std::int32_t>> kinds;
    for (const StateCases::Case &own : cases.cases) {
      // So many different terms would leave little to join.
      const std::int64_t limit =
          own.plate.count <= treeCount ? 3 * treeCount / 4 + 1 : own.plate.count;
      std::optional<Grouping> groups =
          groupBy(nodesOf(own.plate.roots(), Op::Column), own.plate.count, limit);
      if (!groups)
        return;
      kinds.push_back(std::move(groups->groupOf));
    }
    std::vector<std::vector<std::int32_t>> signatures(treeCount);
    for (std::int64_t tree = 0; tree < treeCount; ++tree)
      for (const std::int32_t member : trees[tree]) {
        std::ranges::copy(variables[member].allowed, std::back_inserter(signatures[tree]));
        signatures[tree].push_back(-1);
      }
    forEachInstance([&](std::size_t index, std::int32_t k, const Settings &free) {
      std::vector<std::int32_t> &signature = signatures[nodes[free[0].variable].tree];
      signature.insert(signature.end(), {-2 - static_cast<std::int32_t>(index), kinds[index][k]});
      for (const StateCases::Setting setting : free)
        if (setting.variable >= 0)
          signature.insert(signature.end(), {nodes[setting.variable].rank, cases.stateOf(setting)});
    });
    std::map<std::vector<std::int32_t>, std::int32_t> seen;
    for (std::int32_t tree = 0; tree < treeCount; ++tree) {
      originals[tree] = seen.try_emplace(std::move(signatures[tree]), tree).first->second;
      --copies[tree];
      ++copies[originals[tree]];
    }
  }

  [[nodiscard]] std::int32_t statesOf(std::int32_t variable) const {
    return variable < 0 ? 0 : static_cast<std::int32_t>(variables[variable].allowed.size());
  }
  [[nodiscard]] const Layer &layerOf(std::int32_t variable) const {
    return summation.sum.forest.layers[nodes[variable].layer];
  }

  void layOut() {
    auto &[counts, forest, effects, histories, known, forced] = summation.sum;
    std::map<std::array<std::int32_t, 3>, std::vector<std::int32_t>> shapes; // the deepest first
    for (std::int32_t variable = 0; variable < std::ssize(variables); ++variable)
      if (const Node &node = nodes[variable]; node.tree < 0)
        forced.emplace_back(variables[variable].cell, variables[variable].least);
      else if (copies[node.tree] > 0)
        shapes[{-node.depth, statesOf(variable), statesOf(node.parent)}].push_back(variable);
    for (const auto &[shape, members] : shapes) {
      Layer layer{static_cast<std::int32_t>(members.size()), shape[1], shape[2]};
      const std::int32_t block = layer.size * layer.states;
      layer.single = static_cast<std::int32_t>(known.size());
      layer.paired = layer.single + (layer.parentStates > 0 ? block : 0);
      known.resize(known.size() + (layer.parentStates + 1) * block);
      for (std::int32_t index = 0; const std::int32_t member : members) {
        nodes[member].layer = static_cast<std::int32_t>(forest.layers.size());
        for (std::int32_t state = 0; state < layer.states; ++state)
          known[layer.single + state * layer.size + index] =
              variables[member].allowed[state] ? 0 : -INFINITY;
        nodes[member].index = index++;
      }
      forest.layers.push_back(std::move(layer));
    }
    for (const auto &[shape, members] : shapes)
      for (const std::int32_t member : members) {
        Layer &layer = forest.layers[nodes[member].layer];
        if (const std::int32_t parent = nodes[member].parent; parent < 0) {
          layer.copies.push_back(copies[nodes[member].tree]);
        } else {
          layer.parentEntries.push_back(layerOf(parent).single + nodes[parent].index);
          layer.parentStrides.push_back(layerOf(parent).size);
        }
      }
    for (std::size_t tree = 0; tree < trees.size(); ++tree)
      for (const auto first = static_cast<std::int32_t>(forest.variables.size());
           const std::int32_t member : trees[tree]) {
        const Node &node = nodes[member];
        const Node &original = nodes[trees[originals[tree]][node.rank]];
        forest.variables.push_back({variables[member].cell, variables[member].least, original.layer,
                                    original.index,
                                    node.parent < 0 ? -1 : first + nodes[node.parent].rank});
      }
  }

  [[nodiscard]] double entryOf(Settings free) const {
    const bool paired = free[1].variable >= 0;
    if (paired && nodes[free[1].variable].parent == free[0].variable)
      std::swap(free[0], free[1]);
    const Layer &layer = layerOf(free[0].variable);
    const std::int32_t row =
        cases.stateOf(free[0]) + (paired ? layer.states * cases.stateOf(free[1]) : 0);
    return (paired ? layer.paired : layer.single) + row * layer.size +
           nodes[free[0].variable].index;
  }

  void addWeights(const StateCases::Case &own) {
    std::vector<std::int32_t> fixed;
    std::vector<std::int32_t> tabled;
    std::vector<double> entries;
    for (std::int32_t k = 0; k < own.plate.count; ++k) {
      const Settings free = freeOf(own.settings[k]);
      if (!cases.allows(own.settings[k]) ||
          (free[0].variable >= 0 && copies[nodes[free[0].variable].tree] == 0))
        continue;
      if (free[0].variable < 0) {
        fixed.push_back(k);
      } else if (!own.possible[k]) {
        summation.sum.known[static_cast<std::size_t>(entryOf(free))] = -INFINITY;
      } else {
        tabled.push_back(k);
        entries.push_back(entryOf(free));
      }
    }
    if (!fixed.empty())
      summation.rest.push_back(own.plate.restrictedTo(fixed));
    if (tabled.empty())
      return;
    const Density plate = own.plate.restrictedTo(tabled);
    summation.addWeight(plate.origin, plate.count, column(entries),
                        plate.value + select(both(plate.domain, plate.support), 0.0, -INFINITY));
  }

  const StateCases &cases;
  const std::vector<StateCases::Variable> &variables;
  Summation &summation;
  /// By variable.
  std::vector<Node> nodes;
  /// By tree: its variables, the first tree that is identical to it, and how many it stands for.
  std::vector<std::vector<std::int32_t>> trees;
  std::vector<std::int32_t> originals;
  std::vector<double> copies;
};

} // namespace

std::variant<Summation::Group, Declined>
addStateTables(const Dependence &dependence, const UnknownSet &group, Summation &summation) {
  const std::variant<StateCases, Declined> cases = findStateCases(dependence, group);
  if (const auto *pairs = std::get_if<StateCases>(&cases))
    if (TableBuilder builder(*pairs, summation); builder.findTrees())
      return builder.build(group, "separate value{}");
  if (std::optional<Histories> histories = findHistories(dependence, group)) {
    TableBuilder builder(histories->cases, summation);
    builder.findTrees();
    std::ranges::move(histories->lists, std::back_inserter(summation.sum.histories));
    return Summation::Group{group, builder.build(group, "small set{} of linked values").method,
                            true};
  }
  const auto *declined = std::get_if<Declined>(&cases);
  return declined ? *declined : Declined{"the links between its values form a loop"};
}

} // namespace lacewing
