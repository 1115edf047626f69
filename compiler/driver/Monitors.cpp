#include "compiler/driver/Monitors.h"

#include "compiler/analysis/Hierarchy.h"
#include "compiler/analysis/Likelihood.h"
#include "compiler/driver/Problems.h"

#include <algorithm>
#include <charconv>
#include <utility>

namespace lacewing {
namespace {

using namespace ir;

/// The parts between commas that are outside brackets.
std::vector<std::string> splitAtCommas(std::string_view list) {
  std::vector<std::string> parts(1);
  int depth = 0;
  for (const char c : list) {
    depth += c == '[' ? 1 : (c == ']' ? -1 : 0);
    if (c == ',' && depth == 0)
      parts.emplace_back();
    else if (c != ' ')
      parts.back() += c;
  }
  return parts;
}

[[noreturn]] void refuse(const std::string &monitor, std::string_view why) {
  Diagnostic(problem::kBadMonitor, {}, monitor, why).raise();
}

/// The first and last index that "2", "1:3" or "" selects.
std::pair<std::int64_t, std::int64_t> parseIndex(std::string_view text, std::int64_t extent,
                                                 const std::string &monitor) {
  if (text.empty())
    return {1, extent};
  const auto parse = [&](std::string_view digits) {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (error != std::errc() || end != digits.end() || value < 1 || value > extent)
      refuse(monitor, fmt::format("the index `{}` is not a number from 1 to {}", digits, extent));
    return value;
  };
  const std::size_t colon = text.find(':');
  return {parse(text.substr(0, colon)),
          parse(colon == std::string_view::npos ? text : text.substr(colon + 1))};
}

std::vector<std::int64_t> selectedOffsets(const Array &array, const std::string &monitor) {
  std::vector<std::string> indices(array.extents.size());
  if (monitor.size() > array.name.size())
    indices = splitAtCommas(
        monitor.substr(array.name.size() + 1, monitor.size() - array.name.size() - 2));
  if (indices.size() != array.extents.size() || (monitor != array.name && monitor.back() != ']'))
    refuse(monitor, fmt::format("`{}` takes {} in brackets", array.name,
                                array.extents.size() == 1
                                    ? "one index"
                                    : fmt::format("{} indices", array.extents.size())));
  std::vector<std::int64_t> offsets{0};
  std::int64_t stride = 1;
  for (std::size_t axis = 0; axis < indices.size(); stride *= array.extents[axis++]) {
    const auto [first, last] = parseIndex(indices[axis], array.extents[axis], monitor);
    const std::vector<std::int64_t> inner = std::exchange(offsets, {});
    for (std::int64_t index = first; index <= last; ++index)
      for (const std::int64_t offset : inner)
        offsets.push_back(offset + (index - 1) * stride);
  }
  return offsets;
}

Array &arrayNamedBy(Program &program, const std::string &monitor) {
  const std::string name = monitor.substr(0, monitor.find('['));
  const auto found = std::ranges::find(program.arrays, name, &Array::name);
  if (found != program.arrays.end() && !name.empty())
    return *found;
  std::vector<std::string> names;
  std::ranges::transform(program.arrays, std::back_inserter(names), &Array::name);
  std::erase(names, "");
  Diagnostic diagnostic(problem::kBadMonitor, {}, monitor, "the model has no such variable");
  if (const auto close = closestSpelling(name, names))
    diagnostic.hint(fmt::format("did you mean `{}`?", *close));
  diagnostic.raise();
}

/// The cells that `keep` accepts, with their arrays in the order in which the model defines them.
template <class Keep>
std::vector<Cell> cellsInModelOrder(const Program &program, Keep keep) {
  std::vector<Cell> cells;
  std::set<int> seen;
  for (const Origin &origin : program.origins) {
    if (origin.array < 0 || !seen.insert(origin.array).second || origin.hidden)
      continue;
    const Array &array = program.arrays[origin.array];
    for (Cell cell = array.base; array.base >= 0 && cell < array.base + array.size(); ++cell)
      if (keep(array, cell))
        cells.push_back(cell);
  }
  return cells;
}

/// The cells that `sort` reads and writes on the way to the densities. The order of its operands is
/// not identified, so the sorted values stand in for them.
struct Sorted {
  std::set<Cell> operands;
  std::set<Cell> results;

  explicit Sorted(const Dependence &dependence) {
    for (const Computation &plate : dependence.stored)
      if (plate.block && plate.block->intrinsic->name == "sort") {
        operands.insert(plate.block->operands[0].cells.begin(),
                        plate.block->operands[0].cells.end());
        results.insert(plate.block->results.cells.begin(), plate.block->results.cells.end());
      }
    for (const Computation &copy : dependence.program.computations)
      for (std::int64_t k = 0; !results.empty() && copy.value.is(Op::Load) && k < copy.count; ++k)
        if (results.contains(copy.value[0].wholeAt(k)))
          results.insert(copy.target.wholeAt(k));
  }
};

} // namespace

std::vector<Cell> namedMonitors(Program &program, std::string_view list) {
  std::vector<Cell> cells;
  std::vector<bool> taken;
  for (const std::string &monitor : splitAtCommas(list)) {
    if (monitor == "deviance" && !program.findArray(monitor) && program.observations)
      addDeviance(program);
    Array &array = arrayNamedBy(program, monitor);
    const Cell base = program.giveCells(array);
    taken.resize(program.cellCount());
    bool any = false;
    for (const std::int64_t offset : selectedOffsets(array, monitor)) {
      const Cell cell = base + static_cast<Cell>(offset);
      if (program.roles[cell] == Role::Undefined)
        continue;
      if (!taken[cell])
        cells.push_back(cell);
      taken[cell] = any = true;
    }
    if (!any)
      refuse(monitor, "no relation defines it");
  }
  return cells;
}

std::vector<Cell> defaultMonitors(const Dependence &dependence, bool everyNode) {
  const Program &program = dependence.program;
  const UnknownSet top = findTopLevel(dependence);
  const Sorted sorted(dependence);
  const auto isRandom = [&](const Array &, Cell cell) {
    return program.roles[cell] != Role::Data && program.roles[cell] != Role::Undefined;
  };
  std::vector<Cell> cells = cellsInModelOrder(program, [&](const Array &array, Cell cell) {
    if (everyNode &&
        (program.roles[cell] == Role::Parameter || program.roles[cell] == Role::Predictive))
      return true;
    return (top.contains(dependence.unknownAt(cell)) && !sorted.operands.contains(cell)) ||
           sorted.results.contains(cell) ||
           (array.size() == 1 && isRandom(array, cell) && program.roles[cell] != Role::Parameter);
  });
  return cells.empty() ? cellsInModelOrder(program, isRandom) : cells;
}

std::vector<Cell> unmonitoredTopLevel(const Dependence &dependence,
                                      std::span<const Cell> monitored) {
  constexpr std::size_t kMostOfOneUnknown = 20;
  std::set<Cell> skipped = Sorted(dependence).operands;
  skipped.insert(monitored.begin(), monitored.end());
  std::vector<Cell> cells;
  for (const int unknown : findTopLevel(dependence)) {
    const std::vector<Cell> &own = dependence.program.unknowns[unknown].members.cells;
    for (std::size_t k = 0; k < own.size(); k += own.size() / kMostOfOneUnknown + 1)
      if (!skipped.contains(own[k]))
        cells.push_back(own[k]);
  }
  return cells;
}

} // namespace lacewing
