#include "compiler/data/Rows.h"

#include "compiler/data/Problems.h"

#include <csv.h>

#include <algorithm>

namespace lacewing {
namespace {

/// A line without quotes is cut where it lies. The others go to libcsv, which gives no positions,
/// so it is fed a line at a time.
class RowSplitter {
public:
  explicit RowSplitter(char separator) : delimiter(separator) {
    csv_init(&parser, CSV_REPALL_NL | CSV_APPEND_NULL);
    csv_set_delim(&parser, delimiter);
  }
  RowSplitter(const RowSplitter &) = delete;
  RowSplitter &operator=(const RowSplitter &) = delete;
  ~RowSplitter() { csv_free(&parser); }

  /// Makes room for all of `text`, so that nothing is copied as it grows.
  void expect(std::string_view text) {
    const std::size_t lines = std::ranges::count(text, '\n') + 1;
    file.rows.reserve(lines);
    rowEnds.reserve(lines);
    file.cells.reserve(lines + std::ranges::count(text, delimiter));
  }

  void feed(std::string_view line, std::size_t offset) {
    if (!rowIsOpen)
      rowBegin = offset;
    if (!rowIsOpen && line.find('"') == std::string_view::npos) {
      cut(line);
      return;
    }
    rowIsOpen = true;
    for (const std::string_view piece : {line, std::string_view("\n")})
      if (csv_parse(&parser, piece.data(), piece.size(), onCell, onRow, this) != piece.size())
        throw std::bad_alloc();
  }

  SplitFile finish() {
    for (std::size_t row = 0, first = 0; row < rowEnds.size(); first = rowEnds[row++])
      file.rows[row].cells = std::span(file.cells).subspan(first, rowEnds[row] - first);
    return std::move(file);
  }

  std::size_t filledRowCount = 0;
  std::size_t rowBegin = 0;
  /// Between lines, this means that a quoted cell runs on.
  bool rowIsOpen = false;

private:
  void cut(std::string_view line) {
    const auto isSpace = [](char c) { return c == ' ' || c == '\t'; };
    for (std::size_t begin = 0, end = 0; end < line.size(); begin = end + 1) {
      end = std::min(line.find(delimiter, begin), line.size());
      std::string_view cell = line.substr(begin, end - begin);
      while (!cell.empty() && isSpace(cell.front()))
        cell.remove_prefix(1);
      while (!cell.empty() && isSpace(cell.back()))
        cell.remove_suffix(1);
      addCell(cell);
    }
    endRow();
  }

  void addCell(std::string_view cell) {
    if (!cell.empty() || delimiter != ' ')
      file.cells.push_back(cell);
  }

  void endRow() {
    const std::size_t first = rowEnds.empty() ? 0 : rowEnds.back();
    if (file.cells.size() == first)
      file.cells.emplace_back();
    filledRowCount += Row{std::span(file.cells).subspan(first)}.isBlank() ? 0 : 1;
    file.rows.push_back({{}, rowBegin});
    rowEnds.push_back(file.cells.size());
    rowIsOpen = false;
  }

  /// A copy that lasts as long as the rows.
  std::string_view keep(std::string_view text) {
    constexpr std::size_t kChunk = 1 << 16;
    if (file.unquoted.empty() ||
        file.unquoted.back().size() + text.size() > file.unquoted.back().capacity())
      file.unquoted.emplace_back().reserve(std::max(kChunk, text.size()));
    std::string &chunk = file.unquoted.back().append(text);
    return std::string_view(chunk).substr(chunk.size() - text.size());
  }

  static void onCell(void *bytes, std::size_t length, void *context) {
    auto &self = *static_cast<RowSplitter *>(context);
    self.addCell(self.keep({static_cast<const char *>(bytes), length}));
  }

  static void onRow(int, void *context) { static_cast<RowSplitter *>(context)->endRow(); }

  char delimiter;
  csv_parser parser{};
  SplitFile file;
  std::vector<std::size_t> rowEnds;
};

} // namespace

bool Row::isBlank() const { return std::ranges::all_of(cells, &std::string_view::empty); }

SplitFile splitRows(const Source &source, char delimiter, std::size_t limit) {
  const std::string_view text = source->text;
  RowSplitter splitter(delimiter);
  if (limit == SIZE_MAX)
    splitter.expect(text);
  // The next of each line ending is searched for only once it has been passed.
  std::size_t feed = text.find('\n');
  std::size_t carriageReturn = text.find('\r');
  for (std::size_t begin = 0; begin < text.size() && splitter.filledRowCount < limit;) {
    feed = feed < begin ? text.find('\n', begin) : feed;
    carriageReturn = carriageReturn < begin ? text.find('\r', begin) : carriageReturn;
    const std::size_t end = std::min({feed, carriageReturn, text.size()});
    splitter.feed(text.substr(begin, end - begin), begin);
    begin = end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
  }
  if (splitter.rowIsOpen && limit == SIZE_MAX) {
    const std::size_t quote = text.find('"', splitter.rowBegin);
    Diagnostic(problem::kUnclosedQuote, {source, quote, quote + 1}).raise();
  }
  return splitter.finish();
}

} // namespace lacewing
