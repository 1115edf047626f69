#pragma once
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lacewing::fuzz {

/// An input holds files in the form of a lit test: each follows a line `#--- NAME`.
struct File {
  std::string name;
  std::string text;
};

struct Target {
  std::string_view name;
  void (*read)(std::span<const File> files);

  /// Returns if the input is read, or is refused with a message. Anything else is a fault.
  void run(std::string_view input) const;
};

/// Throws std::invalid_argument if there is none.
[[nodiscard]] const Target &findTarget(std::string_view name);

} // namespace lacewing::fuzz
