#include "compiler/data/Numbers.h"

#include "compiler/data/Arrays.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace lacewing {
namespace {

bool isAnyOf(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

} // namespace

std::size_t readNumber(std::string_view text, double &value) {
  // from_chars takes no plus sign, and would take the start of words such as `info`.
  const std::size_t sign = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  if (sign == text.size() || (!isDigit(text[sign]) && text[sign] != '.'))
    return 0;
  // Counts and indices are the commonest data, and are cheaper to read as integers.
  std::uint32_t whole = 0;
  const auto digits = std::from_chars(text.data(), text.data() + text.size(), whole);
  const std::size_t length = digits.ptr - text.data();
  if (digits.ec == std::errc() && (length == text.size() || text[length] == ',')) {
    value = whole;
    return length;
  }
  const char *first = text.data() + (text.front() == '+' ? 1 : 0);
  const auto [last, error] = std::from_chars(first, text.data() + text.size(), value);
  if (error == std::errc::invalid_argument)
    return 0;
  // As in R, what is too large is infinite and what is too small is zero.
  if (error == std::errc::result_out_of_range)
    value = std::strtod(std::string(first, last).c_str(), nullptr);
  return last - text.data();
}

bool marksMissing(std::string_view text) {
  return isAnyOf(text, {"", "NA", "NaN", "nan", "N/A", "n/a", "#N/A", "null", "NULL", ".",
                        "NA_real_", "NA_integer_", "NA_character_"});
}

std::optional<double> parseValue(std::string_view text) {
  if (double value = 0; !text.empty() && readNumber(text, value) == text.size())
    return value;
  if (marksMissing(text))
    return kMissing;
  if (isAnyOf(text, {"TRUE", "True", "true"}))
    return 1;
  if (isAnyOf(text, {"FALSE", "False", "false"}))
    return 0;
  const bool negative = text.starts_with('-');
  if (isAnyOf(text.substr(negative || text.starts_with('+') ? 1 : 0), {"Inf", "inf", "Infinity"}))
    return (negative ? -1 : 1) * std::numeric_limits<double>::infinity();
  return std::nullopt;
}

} // namespace lacewing
