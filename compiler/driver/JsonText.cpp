#include "compiler/driver/JsonText.h"

#include "compiler/syntax/Source.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lacewing::json {

std::string text(std::string_view value) {
  std::string out = "\"";
  for (const char c : validUtf8(value)) {
    if (c == '"' || c == '\\')
      out += '\\';
    out += static_cast<unsigned char>(c) < ' ' ? fmt::format("\\u{:04x}", c) : std::string(1, c);
  }
  return out + '"';
}

std::string number(double value) { return std::isfinite(value) ? fmt::to_string(value) : "null"; }

std::string texts(std::span<const std::string> values) {
  std::vector<std::string> items(values.size());
  std::ranges::transform(values, items.begin(), text);
  return fmt::format("[{}]", fmt::join(items, ", "));
}

Object &Object::add(std::string_view name, std::string_view value) {
  members.push_back(fmt::format("{}: {}", text(name), value));
  return *this;
}

std::string Object::compact() const { return fmt::format("{{{}}}", fmt::join(members, ", ")); }

std::string Object::spread() const {
  return fmt::format("{{\n  {}\n}}\n", fmt::join(members, ",\n  "));
}

} // namespace lacewing::json
