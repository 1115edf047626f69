#include "compiler/data/Rows.h"

#include "compiler/data/Problems.h"

#include <csv.h>

#include <algorithm>

namespace lacewing {
namespace {

/// libcsv gives no positions, so it is fed a line at a time.
class RowSplitter {
public:
  explicit RowSplitter(char delimiter) {
    csv_init(&parser, CSV_REPALL_NL | CSV_APPEND_NULL);
    csv_set_delim(&parser, delimiter);
  }
  RowSplitter(const RowSplitter &) = delete;
  RowSplitter &operator=(const RowSplitter &) = delete;
  ~RowSplitter() { csv_free(&parser); }

  void feed(std::string_view line, std::size_t offset) {
    if (!rowIsOpen)
      current.begin = offset;
    rowIsOpen = true;
    for (const std::string_view piece : {line, std::string_view("\n")})
      if (csv_parse(&parser, piece.data(), piece.size(), addCell, endRow, this) != piece.size())
        throw std::bad_alloc();
  }

  std::vector<Row> rows;
  std::size_t filledRowCount = 0;
  Row current;
  /// Between lines, this means that a quoted cell runs on.
  bool rowIsOpen = false;

private:
  static void addCell(void *bytes, std::size_t length, void *context) {
    auto &self = *static_cast<RowSplitter *>(context);
    if (length > 0 || csv_get_delim(&self.parser) != ' ')
      self.current.cells.emplace_back(static_cast<const char *>(bytes), length);
  }

  static void endRow(int, void *context) {
    auto &self = *static_cast<RowSplitter *>(context);
    if (self.current.cells.empty())
      self.current.cells.emplace_back();
    self.filledRowCount += self.current.isBlank() ? 0 : 1;
    self.rows.push_back(std::move(self.current));
    self.current = {};
    self.current.cells.reserve(self.rows.back().cells.size());
    self.rowIsOpen = false;
  }

  csv_parser parser{};
};

} // namespace

bool Row::isBlank() const { return std::ranges::all_of(cells, &std::string::empty); }

std::vector<Row> splitRows(const Source &source, char delimiter, std::size_t limit) {
  const std::string_view text = source->text;
  RowSplitter splitter(delimiter);
  for (std::size_t begin = 0; begin < text.size() && splitter.filledRowCount < limit;) {
    const std::string_view rest = text.substr(begin);
    const std::size_t length =
        std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; }) - rest.begin();
    splitter.feed(rest.substr(0, length), begin);
    begin += length + (rest.substr(length).starts_with("\r\n") ? 2 : 1);
  }
  if (splitter.rowIsOpen && limit == SIZE_MAX) {
    const std::size_t quote = text.find('"', splitter.current.begin);
    Diagnostic(problem::kUnclosedQuote, {source, quote, quote + 1}).raise();
  }
  return std::move(splitter.rows);
}

} // namespace lacewing
