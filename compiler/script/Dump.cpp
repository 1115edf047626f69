#include "compiler/script/Dump.h"

#include "compiler/data/Arrays.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lacewing::script {
namespace {

std::string rNumber(double value) {
  if (std::isinf(value))
    return value > 0 ? "Inf" : "-Inf";
  return std::isnan(value) ? "NA" : fmt::to_string(value);
}

std::string rValue(std::span<const double> values) {
  return values.size() == 1 ? rNumber(values[0]) : rVector(values);
}

std::string rName(std::string_view name) {
  std::string quoted = "`";
  for (const char character : name) {
    if (character == '`' || character == '\\')
      quoted += '\\';
    quoted += character;
  }
  return quoted + '`';
}

} // namespace

std::string rVector(std::span<const double> values) {
  if (values.empty())
    return "numeric(0)";
  std::string text = "c(";
  for (const double value : values)
    text += rNumber(value) + ',';
  text.back() = ')';
  return text;
}

std::string rDump(const Arrays &arrays) {
  std::string text;
  for (const auto &[name, array] : arrays)
    text += fmt::format("{} <- {}\n", rName(name),
                        array.extents.size() < 2
                            ? rValue(array.values)
                            : fmt::format("structure({}, .Dim=c({}L))", rVector(array.values),
                                          fmt::join(array.extents, "L,")));
  return text;
}

std::string bugsList(const Arrays &arrays) {
  std::vector<std::string> entries;
  for (const auto &[name, array] : arrays) {
    // With its axes reversed, the array is in row-major order already, and the converse holds too.
    DataArray reversed = array;
    std::ranges::reverse(reversed.extents);
    reorderFromRowMajor(reversed);
    entries.push_back(array.extents.size() < 2
                          ? fmt::format("{} = {}", name, rValue(array.values))
                          : fmt::format("{} = structure(.Data = {}, .Dim = c({}))", name,
                                        rVector(reversed.values), fmt::join(array.extents, ",")));
  }
  return fmt::format("list({})\n", fmt::join(entries, ",\n"));
}

} // namespace lacewing::script
