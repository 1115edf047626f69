#include "compiler/analysis/Histories.h"

#include "compiler/analysis/Assumption.h"

#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>
#include <map>

namespace lacewing {
namespace {

using namespace ir;

constexpr std::size_t kMostCells = 32;
constexpr std::size_t kMostHistories = 512;
constexpr std::size_t kMostCasesOfADensity = 64;
/// In all: cells read, and terms listed.
constexpr double kMostTrials = 2e7;
constexpr double kMostListed = 3e6;

class HistoryFinder {
public:
  HistoryFinder(const Dependence &graph, const UnknownSet &unknowns)
      : dependence(graph), program(graph.program), group(unknowns), assumer(graph),
        values(program.values), ranks(program.cellCount(), -1) {
    for (const int unknown : group)
      for (const Cell cell : program.unknowns[unknown].members.cells)
        cells.push_back(cell);
    for (std::int32_t rank = 0; const Cell cell : cells)
      ranks[cell] = rank++;
  }

  std::optional<Histories> find() {
    if (!std::ranges::all_of(cells, [&](Cell cell) {
          return program.bounds.lower[cell] >= INT8_MIN && program.bounds.upper[cell] <= INT8_MAX;
        }))
      return std::nullopt;
    for (const int density : dependence.densitiesOf(group))
      if (!addPlate(program.densities[density]))
        return std::nullopt;
    const std::vector<std::vector<Cell>> sets = findSets();
    if (trialsLeft < 0 ||
        std::ranges::any_of(
            sets, [](const std::vector<Cell> &set) { return set.size() > kMostCells; }))
      return std::nullopt;
    for (const std::vector<Cell> &set : sets) {
      found.lists.push_back({set});
      if (!extend(0) || found.lists.back().values.empty())
        return std::nullopt;
      found.cases.variables.push_back(
          {set[0], 0, std::vector(found.lists.back().values.size() / set.size(), true)});
    }
    for (Plate &plate : plates)
      for (auto &[key, own] : plate.cases)
        if (!own.instances.empty())
          found.cases.cases.push_back({own.density.restrictedTo(own.instances),
                                       std::move(own.settings),
                                       std::vector(own.instances.size(), true)});
    return std::move(found);
  }

private:
  /// A density at one value of its features, and the terms of it that histories have taken.
  struct Case {
    Density density;
    std::vector<bool> possible;
    std::vector<std::int32_t> instances;
    std::vector<std::array<StateCases::Setting, 2>> settings;
  };
  struct Plate {
    const Density *density;
    /// The largest parts that depend on the cells alone.
    std::vector<Expr> features;
    std::map<std::vector<double>, Case> cases;
  };

  [[nodiscard]] bool isDiscrete(const Expr &node) const {
    if (!node.is(Op::Load))
      return !node.is(Op::Column) &&
             std::ranges::all_of(node->operands, [&](const Expr &e) { return isDiscrete(e); });
    bool discrete = !node->candidates;
    forEachCell(node, [&](Cell cell) {
      discrete &= ranks[cell] >= 0 || program.roles[cell] == Role::Data || isDerived(cell);
    });
    return discrete;
  }

  [[nodiscard]] bool isDerived(Cell cell) const {
    const int plate = dependence.writers[cell].plate;
    return plate >= 0 && !dependence.stored[plate].block &&
           std::ranges::includes(group, dependence.behindStored(plate));
  }

  /// False if the cells reach the density in any other way than through its features.
  bool addPlate(const Density &density) {
    Plate &plate = plates.emplace_back(&density);
    bool complete = true;
    Rewriter search([&](const Expr &node, Rewriter &) -> std::optional<Expr> {
      if (!dependence.involves({node}, group))
        return node;
      if (isDiscrete(node))
        return plate.features.emplace_back(node);
      complete &= !node.is(Op::Load) || node->candidates;
      return std::nullopt;
    });
    Density(density).rewrite(search);
    return complete;
  }

  double giveUp() { return trialsLeft = -1; }

  /// Also notes the cells that it reads, in `read`.
  double valueOf(const Expr &node, std::int32_t instance, std::size_t nesting = 0) {
    if (node.isData())
      return node.at(instance);
    if (node.is(Op::Load)) {
      const Cell cell = node[0].wholeAt(instance);
      const Instance writer = dependence.writers[cell];
      if (node->candidates || --trialsLeft < 0 ||
          (writer.plate >= 0 && (!isDerived(cell) || nesting > kMostCells)))
        return giveUp();
      if (writer.plate >= 0)
        return valueOf(dependence.stored[writer.plate].value, writer.index, nesting + 1);
      if (ranks[cell] >= 0)
        read.push_back(ranks[cell]);
      return values[cell];
    }
    std::array<double, 3> operands{};
    std::ranges::transform(node->operands, operands.begin(),
                           [&](const Expr &e) { return valueOf(e, instance, nesting); });
    return info(node->op).evaluate(operands[0], operands[1], operands[2]);
  }

  const std::vector<double> &featuresOf(Instance term) {
    read.clear();
    key.clear();
    for (const Expr &feature : plates[term.plate].features) {
      key.push_back(valueOf(feature, term.index));
      if (std::isnan(key.back()))
        key.back() = giveUp();
    }
    return key;
  }

  /// Each term falls due at the last cell that it reads.
  std::vector<std::vector<Cell>> findSets() {
    for (const Cell cell : cells)
      values[cell] = program.bounds.lower[cell];
    boost::disjoint_sets_with_storage<> links(cells.size());
    due.resize(cells.size());
    for (std::int32_t plate = 0; plate < std::ssize(plates); ++plate)
      for (std::int32_t k = 0; k < plates[plate].density->count && trialsLeft > 0; ++k) {
        featuresOf({plate, k});
        if (read.empty())
          read.push_back(0);
        for (const std::int32_t rank : read)
          links.union_set(rank, read[0]);
        due[std::ranges::max(read)].push_back({plate, k});
      }
    std::map<std::size_t, std::size_t> indices;
    std::vector<std::vector<Cell>> sets;
    for (const Cell cell : cells) {
      const std::size_t index =
          indices.try_emplace(links.find_set(ranks[cell]), indices.size()).first->second;
      sets.resize(indices.size());
      sets[index].push_back(cell);
    }
    return sets;
  }

  /// Null once a budget is spent.
  Case *caseOf(Instance term) {
    Plate &plate = plates[term.plate];
    const auto known = plate.cases.find(featuresOf(term));
    if (trialsLeft < 0 ||
        (known == plate.cases.end() && plate.cases.size() == kMostCasesOfADensity))
      return nullptr;
    if (known != plate.cases.end())
      return &known->second;
    ExprMap<Expr> assumed;
    for (std::size_t k = 0; k < key.size(); ++k)
      assumed.emplace(plate.features[k], key[k]);
    const Density density = assumer.assume(*plate.density, std::move(assumed));
    return &plate.cases.try_emplace(key, density, assumer.findPossible(density)).first->second;
  }

  /// Lists the histories of the last set that go on from its first `depth` cells. False if there
  /// are too many.
  bool extend(std::size_t depth) {
    auto &[set, listed] = found.lists.back();
    if (depth == set.size()) {
      const StateCases::Setting setting{static_cast<std::int32_t>(found.lists.size() - 1),
                                        static_cast<std::int32_t>(listed.size() / set.size())};
      for (const auto &[own, instance] : taken) {
        own->instances.push_back(instance);
        own->settings.push_back({setting, {}});
      }
      for (const Cell cell : set)
        listed.push_back(static_cast<std::int8_t>(values[cell]));
      listedLeft -= static_cast<double>(taken.size());
      return listedLeft > 0 && listed.size() <= kMostHistories * set.size();
    }
    const Cell cell = set[depth];
    const std::size_t before = taken.size();
    for (values[cell] = program.bounds.lower[cell]; values[cell] <= program.bounds.upper[cell];
         ++values[cell]) {
      bool possible = true;
      for (const Instance term : due[ranks[cell]]) {
        Case *own = caseOf(term);
        if (!own)
          return false;
        taken.emplace_back(own, term.index);
        possible = own->possible[term.index];
        if (!possible)
          break;
      }
      if (possible && !extend(depth + 1))
        return false;
      taken.resize(before);
    }
    return true;
  }

  const Dependence &dependence;
  const Program &program;
  const UnknownSet &group;
  Assumer assumer;
  std::vector<double> values;
  /// The cells in the order in which they are tried, and by cell, its place there.
  std::vector<Cell> cells;
  std::vector<std::int32_t> ranks;
  std::vector<Plate> plates;
  /// By rank.
  std::vector<std::vector<Instance>> due;

  /// The terms of the history so far.
  std::vector<std::pair<Case *, std::int32_t>> taken;
  std::vector<double> key;
  std::vector<std::int32_t> read;
  double trialsLeft = kMostTrials;
  double listedLeft = kMostListed;
  Histories found;
};

} // namespace

std::optional<Histories> findHistories(const Dependence &dependence, const UnknownSet &group) {
  return HistoryFinder(dependence, group).find();
}

} // namespace lacewing
