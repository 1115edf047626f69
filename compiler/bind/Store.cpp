#include "compiler/bind/Store.h"

namespace lacewing::bind {

int Store::addArray(std::string name, std::vector<std::int64_t> extents, ir::Role role) {
  ir::Array &array = program.arrays.emplace_back(ir::Array{std::move(name), std::move(extents)});
  array.values.assign(array.size(), NAN);
  array.roles.assign(array.size(), role);
  return static_cast<int>(program.arrays.size()) - 1;
}

ir::Cell Store::base(int id) {
  ir::Array &array = program.arrays[id];
  if (array.base < 0)
    checkSize(static_cast<double>(program.cellCount() + array.size()),
              program.origins.back().range);
  return program.giveCells(array);
}

std::span<double> Store::values(int id) {
  ir::Array &array = program.arrays[id];
  return array.base < 0 ? array.values
                        : std::span(program.values).subspan(array.base, array.size());
}

std::span<ir::Role> Store::roles(int id) {
  ir::Array &array = program.arrays[id];
  return array.base < 0 ? array.roles : std::span(program.roles).subspan(array.base, array.size());
}

int Store::addSite(int array, SourceRange range) {
  sites.push_back({array, std::move(range)});
  return static_cast<int>(sites.size()) - 1;
}

} // namespace lacewing::bind
