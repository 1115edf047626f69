#pragma once
#include <cstddef>
#include <optional>
#include <string_view>

namespace lacewing {

[[nodiscard]] constexpr bool isDigit(char character) {
  return character >= '0' && character <= '9';
}

/// Reads the signed decimal number that `text` starts with, and returns its length, or 0.
[[nodiscard]] std::size_t readNumber(std::string_view text, double &value);

/// Whether `text` is empty, `NA` or another usual mark of a missing value.
[[nodiscard]] bool marksMissing(std::string_view text);

/// The whole of `text` as a number, an infinity, a truth value (1 or 0) or a missing value (NaN).
[[nodiscard]] std::optional<double> parseValue(std::string_view text);

} // namespace lacewing
