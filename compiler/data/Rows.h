#pragma once
#include "compiler/syntax/Source.h"

#include <cstdint>
#include <list>
#include <span>
#include <string>
#include <vector>

namespace lacewing {

/// A record of a delimited file.
struct Row {
  /// Unquoted, and without the spaces around them. A blank line has one empty cell.
  std::span<const std::string_view> cells;
  /// The offset of its first line.
  std::size_t begin = 0;

  [[nodiscard]] bool isBlank() const;
  /// Empty past the last cell.
  [[nodiscard]] std::string_view operator[](std::size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view();
  }
};

/// Rows, with the memory that they point to besides the file's own text.
struct SplitFile {
  std::vector<Row> rows;
  std::vector<std::string_view> cells;
  std::list<std::string> unquoted;
};

/// Splits a file by the rules of RFC 4180, except that a run of spaces is one delimiter. It stops
/// after `limit` rows that are not blank. Without a limit, an unclosed quote throws InputError.
[[nodiscard]] SplitFile splitRows(const Source &source, char delimiter,
                                  std::size_t limit = SIZE_MAX);

} // namespace lacewing
