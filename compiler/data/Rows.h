#pragma once
#include "compiler/syntax/Source.h"

#include <cstdint>
#include <string>
#include <vector>

namespace lacewing {

/// A record of a delimited file.
struct Row {
  /// Unquoted, and without the spaces around them. A blank line has one empty cell.
  std::vector<std::string> cells;
  /// The offset of its first line.
  std::size_t begin = 0;

  [[nodiscard]] bool isBlank() const;
};

/// Splits a file by the rules of RFC 4180, except that a run of spaces is one delimiter. It stops
/// after `limit` rows that are not blank. Without a limit, an unclosed quote throws InputError.
[[nodiscard]] std::vector<Row> splitRows(const Source &source, char delimiter,
                                         std::size_t limit = SIZE_MAX);

} // namespace lacewing
