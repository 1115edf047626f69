#include "compiler/analysis/StateCases.h"

#include "compiler/analysis/Assumption.h"

#include <algorithm>
#include <utility>

namespace lacewing {
namespace {

using namespace ir;
using Case = StateCases::Case;
using Setting = StateCases::Setting;

/// Up to this many combinations each get a plate, in which the values are constants that simplify.
constexpr double kMostUnrolled = 16;
/// The cases may have this many times the instances of the densities, or else this many in all.
constexpr double kMostGrowth = 40;
constexpr double kFewInstances = 1e5;

class CaseFinder {
public:
  CaseFinder(const Dependence &graph, const UnknownSet &unknowns)
      : dependence(graph), program(graph.program), group(unknowns), assumer(graph),
        variableAt(program.cellCount(), -1) {}

  std::variant<StateCases, Declined> find() {
    double before = 0;
    double after = 0;
    for (const int index : dependence.densitiesOf(group)) {
      const Density &density = program.densities[index];
      const std::vector<Expr> accesses = accessesIn(density);
      if (std::ranges::any_of(loadsOf(density.roots()), [&](const Expr &access) {
            return overlap(dependence.sources(access).indirect, group);
          }))
        return Declined{dependence.describe(density) +
                        " reads it through a sum, a recursion or a table"};
      if (accesses.size() > 2)
        return Declined{dependence.describe(density) + " reads more than two discrete values"};
      if (!std::ranges::all_of(accesses,
                               [&](const Expr &access) { return readsOnlyStates(access); }))
        return Declined{dependence.describe(density) + " mixes it with other values"};
      before += static_cast<double>(density.count);
      after += static_cast<double>(density.count) * combinationsOf(accesses);
    }
    if (!(after <= std::max(kFewInstances, kMostGrowth * before)))
      return Declined{
          "it has too many values for a table, and its weights are not a log-concave series"};
    for (const int unknown : group)
      for (const Cell cell : program.unknowns[unknown].members.cells) {
        if (!(program.bounds.upper[cell] - program.bounds.lower[cell] < kFewInstances))
          return Declined{"it has too many values"};
        addVariable(cell, program.bounds.lower[cell], program.bounds.upper[cell]);
      }
    for (const int index : dependence.densitiesOf(group)) {
      const std::vector<Expr> accesses = accessesIn(program.densities[index]);
      const std::size_t first = found.cases.size();
      addCases(program.densities[index], accesses);
      sources.push_back(
          {first,
           found.cases.size() - first,
           program.densities[index].count,
           static_cast<std::int64_t>(std::max(widthOf(accesses.front()), widthOf(accesses.back()))),
           {static_cast<std::int32_t>(accesses.front()->range.lower),
            static_cast<std::int32_t>(accesses.back()->range.lower)}});
    }
    prune();
    if (!trim())
      return Declined{"the data leave it no value"};
    return std::move(found);
  }

private:
  /// A density, with its cases and the values that they give its variables.
  struct Source {
    std::size_t firstCase;
    std::size_t caseCount;
    std::int64_t count;
    std::int64_t width;
    std::array<std::int32_t, 2> least;
  };

  [[nodiscard]] std::vector<Expr> accessesIn(const Density &density) const {
    std::vector<Expr> accesses;
    for (const Expr &access : loadsOf(density.roots()))
      if (overlap(dependence.sources(access).direct, group) &&
          std::ranges::none_of(accesses, [&](const Expr &other) { return other[0] == access[0]; }))
        accesses.push_back(access);
    return accesses;
  }

  [[nodiscard]] bool readsOnlyStates(const Expr &access) const {
    bool only = access->range.whole;
    forEachCell(access, [&](Cell cell) {
      only &= program.roles[cell] == Role::Data || group.contains(dependence.unknownAt(cell));
    });
    return only;
  }

  static double widthOf(const Expr &access) {
    return access->range.upper - access->range.lower + 1;
  }
  static double combinationsOf(const std::vector<Expr> &accesses) {
    return widthOf(accesses[0]) * (accesses.size() > 1 ? widthOf(accesses[1]) : 1);
  }

  void addVariable(Cell cell, double least, double most) {
    variableAt[cell] = static_cast<std::int32_t>(found.variables.size());
    found.variables.push_back(
        {cell, least, std::vector(static_cast<std::size_t>(most - least + 1), true)});
  }

  void addCases(const Density &density, std::vector<Expr> accesses) {
    const auto combinations = static_cast<std::int64_t>(combinationsOf(accesses));
    if (static_cast<double>(combinations) <= kMostUnrolled) {
      for (std::int64_t combination = 0; combination < combinations; ++combination)
        addCase(density, accesses, static_cast<double>(combination));
      return;
    }
    std::vector<std::int32_t> repeated(density.count * combinations);
    for (std::int64_t k = 0; k < std::ssize(repeated); ++k)
      repeated[k] = static_cast<std::int32_t>(k % density.count);
    std::ranges::transform(accesses, accesses.begin(), gathering(repeated));
    addCase(density.restrictedTo(repeated), accesses,
            floor(sequence(std::ssize(repeated), 0) / static_cast<double>(density.count)));
  }

  void addCase(const Density &density, const std::vector<Expr> &accesses, Expr combination) {
    Case &added =
        found.cases.emplace_back(density, std::vector<std::array<Setting, 2>>(density.count));
    ExprMap<Expr> values;
    for (std::size_t side = 0; const Expr &access : accesses) {
      const Expr rest = floor(combination / widthOf(access));
      const Expr value = combination - rest * widthOf(access) + access->range.lower;
      for (std::int64_t k = 0; k < density.count; ++k) {
        const Cell cell = access[0].wholeAt(k);
        if (variableAt[cell] < 0)
          addVariable(cell, program.values[cell], program.values[cell]);
        added.settings[k][side] = {variableAt[cell], value.wholeAt(k)};
      }
      for (const Expr &same : loadsOf(density.roots()))
        if (same[0] == access[0] && !same->candidates)
          values.emplace(same, value);
      ++side;
      combination = rest;
    }
    added.plate = assumer.assume(density, std::move(values));
    added.possible = assumer.findPossible(added.plate);
  }

  /// Rules out each state that some term gives no weight, whatever its other variable does. Returns
  /// whether any went.
  bool pruneBy(const Source &source) {
    const std::span<const Case> cases =
        std::span(found.cases).subspan(source.firstCase, source.caseCount);
    std::vector<bool> supported(2 * source.count * source.width);
    const auto forEachSetting = [&](auto visit) {
      for (const Case &own : cases)
        for (std::int64_t k = 0; k < own.plate.count; ++k)
          for (int side = 0; side < 2 && found.allows(own.settings[k]); ++side)
            if (const Setting setting = own.settings[k][side]; setting.variable >= 0)
              visit(own.possible[k],
                    supported[(k % source.count * 2 + side) * source.width + setting.value -
                              source.least[side]],
                    setting);
    };
    forEachSetting([](bool possible, auto mark, Setting) { mark = mark || possible; });
    bool changed = false;
    forEachSetting([&](bool, bool mark, Setting setting) {
      if (!mark)
        found.variables[setting.variable].allowed[found.stateOf(setting)] = false;
      changed |= !mark;
    });
    return changed;
  }

  /// Only speed depends on how far this gets.
  void prune() {
    constexpr int kMostSweeps = 200;
    bool changed = true;
    for (int sweep = 0; sweep < kMostSweeps && changed; ++sweep) {
      changed = false;
      for (const Source &source : sources)
        changed |= pruneBy(source);
    }
  }

  bool trim() {
    for (auto &[cell, least, allowed] : found.variables) {
      const auto first = std::ranges::find(std::as_const(allowed), true) - allowed.cbegin();
      if (first == std::ssize(allowed))
        return false;
      allowed.erase(allowed.begin(), allowed.begin() + first);
      least += static_cast<double>(first);
      while (!allowed.back())
        allowed.pop_back();
    }
    return true;
  }

  const Dependence &dependence;
  const Program &program;
  const UnknownSet &group;
  Assumer assumer;
  std::vector<std::int32_t> variableAt;
  std::vector<Source> sources;
  StateCases found;
};

} // namespace

bool StateCases::allows(const std::array<Setting, 2> &settings) const {
  if (settings[0].variable == settings[1].variable && settings[0].value != settings[1].value)
    return false;
  return std::ranges::all_of(settings, [&](Setting setting) {
    if (setting.variable < 0)
      return true;
    const std::vector<bool> &allowed = variables[setting.variable].allowed;
    return stateOf(setting) >= 0 && stateOf(setting) < std::ssize(allowed) &&
           allowed[stateOf(setting)];
  });
}

std::variant<StateCases, Declined> findStateCases(const Dependence &dependence,
                                                  const UnknownSet &group) {
  return CaseFinder(dependence, group).find();
}

} // namespace lacewing
