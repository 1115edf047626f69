#pragma once
#include <span>
#include <string>
#include <vector>

/// Values as JSON.
namespace lacewing::json {

[[nodiscard]] std::string text(std::string_view value);
/// `null` if it is not finite.
[[nodiscard]] std::string number(double value);
/// On one line.
[[nodiscard]] std::string texts(std::span<const std::string> values);

/// Collects the members of an object, whose values are JSON already.
class Object {
public:
  Object &add(std::string_view name, std::string_view value);
  /// With the members on one line, or on a line each.
  [[nodiscard]] std::string compact() const;
  [[nodiscard]] std::string spread() const;

private:
  std::vector<std::string> members;
};

} // namespace lacewing::json
