#include "compiler/ir/Program.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace lacewing::ir {

std::int64_t Array::size() const {
  return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies());
}

std::string Array::elementName(std::int64_t offset) const {
  if (extents.size() == 1 && extents[0] == 1)
    return name;
  std::vector<std::int64_t> indices;
  for (const std::int64_t extent : extents) {
    indices.push_back(offset % extent + 1);
    offset /= extent;
  }
  return fmt::format("{}[{}]", name, fmt::join(indices, ","));
}

std::string Array::elementLabel(std::int64_t offset) const {
  std::vector<std::string_view> parts;
  for (std::size_t axis = 0; axis < extents.size(); offset /= extents[axis++])
    if (const auto texts = labels.find(axis);
        texts != labels.end() && offset % extents[axis] < std::ssize(texts->second))
      parts.emplace_back(texts->second[offset % extents[axis]]);
  return fmt::to_string(fmt::join(parts, ", "));
}

Computation Computation::restrictedTo(std::span<const std::int32_t> instances) const {
  Computation part = *this;
  part.count = std::ssize(instances);
  Rewriter gather = gathering(instances);
  part.target = gather(target);
  part.value = gather(value);
  if (block) {
    part.bodies.clear();
    runtime::Block calls{block->intrinsic, std::vector<CellLists>(block->operands.size()), {}};
    for (const std::int32_t instance : instances) {
      for (std::size_t k = 0; k < calls.operands.size(); ++k)
        calls.operands[k].add(block->operands[k][instance]);
      calls.results.add(block->results[instance]);
      if (!bodies.empty())
        part.bodies.push_back(bodies[instance]);
    }
    part.block = std::make_shared<const runtime::Block>(std::move(calls));
  }
  return part;
}

void Density::rewrite(Rewriter &rewriter) {
  for (Expr *part : {&node, &value, &domain, &support})
    *part = rewriter(*part);
}

Density Density::restrictedTo(std::span<const std::int32_t> instances) const {
  Density part = *this;
  part.count = std::ssize(instances);
  Rewriter gather = gathering(instances);
  part.rewrite(gather);
  return part;
}

Cell Program::giveCells(Array &array) {
  if (array.base >= 0)
    return array.base;
  array.base = cellCount();
  values.insert(values.end(), array.values.begin(), array.values.end());
  roles.insert(roles.end(), array.roles.begin(), array.roles.end());
  leaders.resize(values.size());
  std::iota(leaders.begin() + array.base, leaders.end(), array.base);
  array.values = std::vector<double>();
  array.roles = std::vector<Role>();
  return array.base;
}

std::span<const double> Program::valuesOf(const Array &array) const {
  return array.base < 0 ? array.values : std::span(values).subspan(array.base, array.size());
}

std::span<const Role> Program::rolesOf(const Array &array) const {
  return array.base < 0 ? array.roles : std::span(roles).subspan(array.base, array.size());
}

const Array *Program::findArray(std::string_view name) const {
  const auto found = std::ranges::find(arrays, name, &Array::name);
  return found == arrays.end() ? nullptr : &*found;
}

const Array &Program::arrayOf(Cell cell) const {
  return *std::ranges::find_if(arrays, [&](const Array &array) {
    return array.base >= 0 && cell >= array.base && cell < array.base + array.size();
  });
}

std::string Program::cellName(Cell cell) const {
  const Array &array = arrayOf(cell);
  return array.elementName(cell - array.base);
}

Expr Program::nodeCell(const Density &density) const {
  return density.node + arrays[origins[density.origin].array].base;
}

std::vector<Space> Program::cellSpaces() const {
  std::vector<Space> spaces(cellCount(), Space::Real);
  for (const Unknown &unknown : unknowns)
    for (const Cell cell : unknown.members.cells)
      spaces[cell] = unknown.space;
  return spaces;
}

bool Program::mayBeCensored(const Density &density) const {
  return std::ranges::count(tails, density.origin, &Tails::origin) > 0;
}

bool Program::isUnbounded(const Unknown &unknown) const {
  return unknown.space == Space::Real && std::ranges::all_of(unknown.members.cells, [&](Cell cell) {
           return std::isinf(bounds.lower[cell]) && std::isinf(bounds.upper[cell]);
         });
}

std::string Program::nameOf(const Unknown &unknown) const {
  const Origin &origin = origins[unknown.origin];
  const auto sharers = std::ranges::count(
      unknowns, origin.array, [&](const Unknown &other) { return origins[other.origin].array; });
  return sharers == 1 ? arrays[origin.array].name : origin.target;
}

std::vector<Computation> restrictToCells(std::span<const Computation> plates,
                                         const std::function<bool(Cell)> &keep) {
  std::vector<Computation> kept;
  for (const Computation &plate : plates) {
    const std::vector<std::int32_t> instances = instancesWhere(plate.count, [&](std::int32_t k) {
      bool wanted = false;
      plate.forEachWrite(k, [&](Cell cell) { wanted = wanted || keep(cell); });
      return wanted;
    });
    if (std::ssize(instances) == plate.count)
      kept.push_back(plate);
    else if (!instances.empty())
      kept.push_back(plate.restrictedTo(instances));
  }
  return kept;
}

} // namespace lacewing::ir
