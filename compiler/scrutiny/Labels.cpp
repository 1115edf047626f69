#include "compiler/scrutiny/Labels.h"

#include "compiler/analysis/Hierarchy.h"
#include "compiler/scrutiny/Sandbox.h"

#include <fmt/core.h>

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;
using runtime::State;

constexpr int kMostComponents = 50;

bool isClose(double a, double b) { return std::abs(a - b) <= 1e-9 * (1 + std::abs(a)); }

/// A guess at how the parameters hold the components.
struct Layout {
  enum class Axes { All, First, Last };
  int components = 0;
  /// This one trades places with the next, counting from zero.
  int first = 0;
  /// Of those that are as long as there are components.
  Axes axes = Axes::All;
  /// Only what the labels pick or depend on, as other arrays may have that length by chance.
  bool picked = false;
  /// A scalar is the weight of one of two components, or its logit.
  bool weight = false;
};

struct Exchange {
  std::vector<std::pair<Cell, Cell>> swapped;
  std::vector<Cell> reflected;

  bool operator==(const Exchange &) const = default;
};

class Mixture {
public:
  explicit Mixture(const Dependence &graph) : dependence(graph), program(graph.program) {
    for (int unknown = 0; unknown < std::ssize(program.unknowns); ++unknown)
      if (const int count = valueCount(program.unknowns[unknown].members.cells[0]);
          program.unknowns[unknown].space == Space::Whole && count > 1) {
        labels[count].insert(unknown);
        weights.merge(findParents(dependence, unknown));
      }
    if (labels.empty() && std::ranges::any_of(program.densities, addsDensities))
      for (const Unknown &unknown : program.unknowns) {
        labels[2];
        for (const std::int64_t extent :
             program.arrays[program.origins[unknown.origin].array].extents)
          if (extent > 2 && extent <= 5)
            labels[int(extent)];
      }
    if (labels.empty())
      return;
    picked = weights;
    for (const Density &density : program.densities)
      for (const Expr &access : loadsOf(density.roots()))
        if (access->candidates)
          for (const UnknownSet *behind :
               {&dependence.sources(access).direct, &dependence.sources(access).indirect})
            picked.insert(behind->begin(), behind->end());
    for (const int unknown : UnknownSet(picked))
      picked.merge(findParents(dependence, unknown));
  }

  /// Each with the layout that it came from.
  [[nodiscard]] std::vector<std::pair<Exchange, Layout>> exchanges() const {
    using enum Layout::Axes;
    std::vector<std::pair<Exchange, Layout>> found;
    for (const auto &[count, unknowns] : labels)
      for (const int first : std::set{0, count - 2})
        for (const Layout::Axes axes : {All, First, Last})
          for (const int choice : {0, 1, 2, 3}) {
            const Layout layout{count, first, axes, choice < 2, choice % 2 == 1};
            Exchange exchange = exchangeOf(layout);
            if (!exchange.swapped.empty() &&
                std::ranges::count(found, exchange, &std::pair<Exchange, Layout>::first) == 0)
              found.emplace_back(std::move(exchange), layout);
          }
    return found;
  }

  void apply(const Exchange &exchange, const Layout &layout, std::span<double> cells) const {
    for (const auto &[a, b] : exchange.swapped)
      std::swap(cells[a], cells[b]);
    for (const Cell cell : exchange.reflected)
      cells[cell] = (isProbability(cell) ? 1 : 0) - cells[cell];
    for (const int unknown : labels.at(layout.components))
      for (const Cell cell : program.unknowns[unknown].members.cells)
        if (const double first = program.bounds.lower[cell] + layout.first;
            valueCount(cell) == layout.components &&
            (cells[cell] == first || cells[cell] == first + 1))
          cells[cell] = 2 * first + 1 - cells[cell];
  }

private:
  /// As a mixture that is written without labels does.
  static bool addsDensities(const Density &density) {
    return std::ranges::any_of(nodesOf({density.value}, Op::Log), [](const Expr &logarithm) {
      return std::ranges::count_if(
                 nodesOf({logarithm}, Op::Exp),
                 [](const Expr &term) { return !term->uniform && !term[0].is(Op::Load); }) > 1 &&
             !nodesOf({logarithm}, Op::Add).empty();
    });
  }

  /// Zero if there are too many.
  [[nodiscard]] int valueCount(Cell cell) const {
    const double count = program.bounds.upper[cell] - program.bounds.lower[cell] + 1;
    return count <= kMostComponents ? static_cast<int>(count) : 0;
  }

  [[nodiscard]] bool isProbability(Cell cell) const {
    return program.bounds.lower[cell] >= 0 && program.bounds.upper[cell] <= 1;
  }

  /// The offset that an element of `array` trades places with.
  static std::int64_t partnerOf(const Array &array, std::int64_t offset, const Layout &layout) {
    std::vector<std::int64_t> moves;
    for (std::int64_t stride = 1; const std::int64_t extent : array.extents) {
      const std::int64_t index = offset / stride % extent - layout.first;
      if (extent == layout.components)
        moves.push_back(index == 0 ? stride : (index == 1 ? -stride : 0));
      stride *= extent;
    }
    for (std::size_t k = 0; k < moves.size(); ++k)
      if (layout.axes == Layout::Axes::All ||
          k == (layout.axes == Layout::Axes::First ? 0 : moves.size() - 1))
        offset += moves[k];
    return offset;
  }

  [[nodiscard]] Exchange exchangeOf(const Layout &layout) const {
    Exchange exchange;
    std::map<std::tuple<std::string, double, double>, std::vector<Cell>> scalars;
    for (int index = 0; index < std::ssize(program.unknowns); ++index) {
      const Unknown &unknown = program.unknowns[index];
      const Origin &origin = program.origins[unknown.origin];
      const Array &array = program.arrays[origin.array];
      if (unknown.space == Space::Whole || (layout.picked && !picked.contains(index)))
        continue;
      const bool hasAxis = std::ranges::count(array.extents, layout.components) > 0;
      const Cell only = unknown.members.cells[0];
      const bool alone =
          unknown.members.cells.size() == 1 &&
          (!hasAxis || dependence.unknownAt(array.base +
                                            Cell(partnerOf(array, only - array.base, layout))) < 0);
      if (alone && layout.weight && layout.components == 2 &&
          (weights.empty() ? isProbability(only) : weights.contains(index)))
        exchange.reflected.push_back(only);
      else if (alone)
        scalars[{origin.distribution, program.bounds.lower[only], program.bounds.upper[only]}]
            .push_back(only);
      else if (hasAxis)
        for (const Cell cell : unknown.members.cells)
          if (const Cell other = array.base + Cell(partnerOf(array, cell - array.base, layout));
              other > cell && dependence.unknownAt(other) >= 0)
            exchange.swapped.emplace_back(cell, other);
    }
    for (const auto &[prior, alike] : scalars)
      if (std::ssize(alike) == layout.components)
        exchange.swapped.emplace_back(alike[layout.first], alike[layout.first + 1]);
    // A location is the one to name.
    std::ranges::stable_partition(exchange.swapped,
                                  [&](const auto &pair) { return !isProbability(pair.first); });
    return exchange;
  }

  const Dependence &dependence;
  const Program &program;
  /// By their number of values.
  std::map<int, UnknownSet> labels;
  UnknownSet weights;
  UnknownSet picked;
};

bool isWithinBounds(const Program &program, const Exchange &exchange,
                    std::span<const double> cells) {
  const auto holds = [&](Cell cell) {
    return cells[cell] >= program.bounds.lower[cell] && cells[cell] <= program.bounds.upper[cell];
  };
  return std::ranges::all_of(exchange.reflected, holds) &&
         std::ranges::all_of(exchange.swapped, [&](const auto &pair) {
           return holds(pair.first) && holds(pair.second);
         });
}

} // namespace

bool Relabelling::changesMonitors() const {
  return std::ranges::any_of(monitors, [](double value) { return !std::isnan(value); });
}

Fault Relabelling::fault(const Program &program) const {
  return {fmt::format("the labels of a mixture are not identified, as {} and {} can trade places "
                      "(label switching)",
                      program.cellName(moved[0]), program.cellName(moved[1])),
          "order the components, with sort() or a positive gap between them, or monitor only what "
          "does not depend on the labels"};
}

std::optional<Relabelling> findRelabelling(const Dependence &dependence,
                                           std::span<const Cell> monitored,
                                           std::span<const double> cells, double tolerance) {
  const Program &program = dependence.program;
  const Mixture mixture(dependence);
  const auto exchanges = mixture.exchanges();
  if (exchanges.empty())
    return std::nullopt;
  UnknownSet top = findTopLevel(dependence);
  std::erase_if(top, [&](int unknown) { return program.unknowns[unknown].space == Space::Whole; });
  std::vector<Density> priors;
  std::vector<Density> rest;
  for (const Density &density : program.densities)
    (std::ranges::any_of(top, [&](int unknown) { return isPriorOf(dependence, density, unknown); })
         ? priors
         : rest)
        .push_back(density);

  const Sandbox sandbox(dependence);
  State before = sandbox.stateAt(cells);
  const double prior = logDensityOf(priors, before);
  std::optional<double> likelihood;
  for (const auto &[exchange, layout] : exchanges) {
    // With two equal components, any model would look symmetric.
    if (isClose(1e-3 * cells[exchange.swapped[0].first], 1e-3 * cells[exchange.swapped[0].second]))
      continue;
    std::vector<double> values(cells.begin(), cells.end());
    mixture.apply(exchange, layout, values);
    if (!isWithinBounds(program, exchange, values))
      continue;
    State after = sandbox.stateAt(values);
    const double logRatio = logDensityOf(priors, after) - prior;
    if (!(logRatio > -tolerance && std::isfinite(logRatio)))
      continue;
    if (!likelihood)
      likelihood = logDensityOf(rest, before);
    if (!std::isfinite(*likelihood) || !isClose(*likelihood, logDensityOf(rest, after)))
      continue;
    Relabelling found{{}, logRatio, sandbox.valuesOf(monitored, after)};
    for (const auto &[a, b] : exchange.swapped)
      found.moved.insert(found.moved.end(), {a, b});
    std::ranges::copy(exchange.reflected, std::back_inserter(found.moved));
    for (std::size_t k = 0; const double old : sandbox.valuesOf(monitored, before)) {
      double &value = found.monitors[k++];
      value = isClose(old, value) || std::isnan(old) ? NAN : value;
    }
    return found;
  }
  return std::nullopt;
}

} // namespace lacewing
