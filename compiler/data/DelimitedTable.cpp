#include "compiler/data/Numbers.h"
#include "compiler/data/Problems.h"
#include "compiler/data/Readers.h"
#include "compiler/data/Rows.h"

#include <algorithm>
#include <functional>
#include <regex>
#include <set>

namespace lacewing {
namespace {

/// How many rows decide the delimiter and the header.
constexpr std::size_t kSampleRows = 50;

SplitFile sampleRows(const Source &source, char delimiter) {
  SplitFile sample = splitRows(source, delimiter, kSampleRows);
  std::erase_if(sample.rows, [](const Row &row) { return row.isBlank(); });
  return sample;
}

std::size_t typicalWidth(const std::vector<Row> &sample) {
  std::vector<std::size_t> widths;
  for (const Row &row : sample)
    widths.push_back(row.cells.size());
  std::ranges::sort(widths);
  return widths.empty() ? 0 : widths[widths.size() / 2];
}

/// The delimiter that gives the most rows one width above 1. The earliest wins a tie.
char chooseDelimiter(const Source &source, std::string_view candidates) {
  char best = ',';
  std::ptrdiff_t bestCount = 0;
  for (const char candidate : candidates) {
    const SplitFile file = sampleRows(source, candidate);
    const std::vector<Row> &sample = file.rows;
    const std::size_t width = typicalWidth(sample);
    const std::ptrdiff_t count =
        std::ranges::count_if(sample, [&](const Row &row) { return row.cells.size() == width; });
    // Titles and text have spaces in any kind of table, so a space is the last resort.
    if (width > 1 && count > bestCount && (candidate != ' ' || bestCount == 0)) {
      best = candidate;
      bestCount = count;
    }
  }
  return best;
}

/// A number to a human reader, whatever its separators and units: `1,200`, `<0.5`, `12 %`.
bool looksNumeric(std::string_view cell) {
  static const std::regex kNumeric(
      "([-+(<>$ ]|\u2212|\u20AC|\u00A3)*[.,]?[0-9]([0-9.,' ]|\u00A0|\u202F)*([eE][-+]?[0-9]+)?"
      "([-%)$ ]|\u20AC)*");
  constexpr std::size_t kLongestNumber = 64;
  return cell.size() <= kLongestNumber && std::ranges::any_of(cell, isDigit) &&
         std::regex_match(cell.begin(), cell.end(), kNumeric);
}

/// A date whose text does not sort by time: `15/01/2024`, `15 Jan 2024`, `Jan 15, 2024`.
bool isDateWithYearLast(std::string_view cell) {
  static const std::regex kDate(
      R"(^(\d\d?[-./ ](\d\d?|[A-Za-z]{3,9})|[A-Za-z]{3,9} \d\d?,)[-./ ](\d{4}|\d\d)\b)");
  return std::ranges::any_of(cell, isDigit) && std::regex_search(excerpt(cell), kDate);
}

bool isNumber(std::string_view cell) {
  double value = 0;
  return readNumber(cell, value) > 0 && looksNumeric(cell);
}

/// The first cell counts even if empty, as it is above row names.
std::size_t filledCount(const Row &row) {
  return row.cells.size() - std::count(row.cells.begin() + 1, row.cells.end(), "");
}

/// The offset of the header: the first row that is not a title. A title fills at most half of the
/// columns, or has another width than the table and stands above a row without numbers.
std::size_t findHeader(const std::vector<Row> &sample) {
  const std::size_t width = typicalWidth(sample);
  std::size_t filled = 0;
  for (const Row &row : sample)
    if (row.cells.size() == width)
      filled = std::max(filled, filledCount(row));
  for (std::size_t at = 0; at + 1 < sample.size(); ++at) {
    const bool sparse = 2 * filledCount(sample[at]) <= filled;
    const bool misfit =
        sample[at].cells.size() != width && std::ranges::none_of(sample[at + 1].cells, isNumber);
    if (!sparse && !misfit)
      return sample[at].begin;
  }
  return sample.back().begin;
}

std::optional<double> parseWithDecimalComma(std::string_view text) {
  std::string cell(text);
  if (cell != "." && cell.find('.') != std::string::npos)
    return std::nullopt;
  std::ranges::replace(cell, ',', '.');
  return parseValue(cell);
}

/// As R names the columns of a table: `body mass` becomes `body.mass`.
std::string variableName(std::string_view text) {
  std::string heading(text);
  std::ranges::replace_if(heading, [](char c) { return !isNameCharacter(c); }, '.');
  return validUtf8(heading);
}

class TableReader {
public:
  TableReader(Source file, char separator, Destination &output)
      : source(std::move(file)), delimiter(separator), destination(output) {}

  void read() {
    split = splitRows(source, delimiter);
    if (std::ranges::all_of(rows, &Row::isBlank))
      return;
    takeHeader();
    checkHeadings();
    dropBlankRows();
    for (const Row &row : rows)
      checkWidth(row);
    // Between commas, only a quoted cell can hold one.
    const bool cellsMayHoldCommas =
        source->text.find(delimiter == ',' ? '"' : ',') != std::string::npos;
    decimalComma = cellsMayHoldCommas && std::ranges::any_of(rows, [&](const Row &row) {
                     return std::ranges::any_of(
                         row.cells, [&](const auto &c) { return showsDecimalComma(c); });
                   });
    refuseUnnamedColumns();
    for (std::size_t column = 0; column < header.cells.size(); ++column)
      if (!header.cells[column].empty())
        storeColumn(column);
  }

private:
  void takeHeader() {
    const auto found =
        std::ranges::find(rows, findHeader(sampleRows(source, delimiter).rows), &Row::begin);
    header = *found;
    for (std::size_t column = 0; column < header.cells.size(); ++column)
      namedWidth = header.cells[column].empty() ? namedWidth : column + 1;
    if (!std::all_of(rows.begin(), found, std::mem_fn(&Row::isBlank)))
      destination.warnings.emplace_back(problem::kSkippedTitle, lineOf(header));
    rows.erase(rows.begin(), found + 1);
  }

  void checkHeadings() const {
    std::set<std::string> names;
    for (std::size_t column = 0; column < header.cells.size(); ++column) {
      const std::string_view heading = header.cells[column];
      if (isNumber(heading))
        badHeading(column, fmt::format("is the number {}, not a name", heading))
            .hint("the first row of a table must name each of its columns")
            .raise();
      if (!heading.empty() && !names.insert(variableName(heading)).second)
        badHeading(column, fmt::format("repeats the name `{}`", excerpt(heading))).raise();
    }
  }

  /// An empty row that is as wide as the table and inside it may have meant missing values.
  void dropBlankRows() {
    while (!rows.empty() && rows.back().isBlank())
      rows.pop_back();
    const auto isDoubtful = [&](const Row &row) {
      return row.isBlank() && row.cells.size() == header.cells.size();
    };
    if (const auto first = std::ranges::find_if(rows, isDoubtful); first != rows.end())
      destination.warnings
          .emplace_back(problem::kSkippedRow, lineOf(*first),
                        std::ranges::count_if(rows, isDoubtful))
          .hint("to keep a row of missing values, write `NA` in it");
    std::erase_if(rows, [](const Row &row) { return row.isBlank(); });
  }

  /// Delimiters at the end of a line are harmless, on the header or on the row.
  void checkWidth(const Row &row) const {
    const std::size_t width = header.cells.size();
    if (row.cells.size() < namedWidth ||
        !Row{row.cells.subspan(std::min(width, row.cells.size()))}.isBlank())
      Diagnostic(problem::kRowLength, lineOf(row), row.cells.size(), width)
          .note("the header", lineOf(header))
          .hint("remove notes and totals, write `NA` for a missing value, and quote text that "
                "holds the delimiter")
          .raise();
  }

  /// `1,234` may be a thousand, except among semicolons, which are used where it cannot be.
  bool showsDecimalComma(std::string_view cell) const {
    const std::size_t comma = cell.find(',');
    if (comma == std::string::npos || cell == "," || !parseWithDecimalComma(cell))
      return false;
    const bool mayGroupThousands = cell.size() - comma == 4 && !cell.starts_with("0,");
    return delimiter == ';' || !mayGroupThousands;
  }

  /// R and pandas write row names in a first column without a heading.
  void refuseUnnamedColumns() const {
    for (const Row &row : rows)
      for (std::size_t column = 1; column < row.cells.size(); ++column)
        if (header[column].empty() && !row[column].empty())
          badHeading(column, "has no name").raise();
  }

  void storeColumn(std::size_t column) {
    DataArray array{.extents = {std::ssize(rows)}, .range = cellOf(header, column)};
    array.values.reserve(rows.size());
    for (const Row &row : rows) {
      const std::string_view cell = row[column];
      const std::optional<double> value =
          decimalComma ? parseWithDecimalComma(cell) : parseValue(cell);
      if (!value) {
        encodeTextColumn(column, row, array);
        break;
      }
      array.values.push_back(*value);
    }
    if (delimiter == ';')
      refuseGroupedThousands(column);
    destination.store(variableName(header.cells[column]), std::move(array));
  }

  /// Where semicolons separate cells, `1.070` beside `850` may be a thousand and seventy.
  void refuseGroupedThousands(std::size_t column) const {
    const Row *grouped = nullptr;
    bool hundreds = false;
    for (const Row &row : rows) {
      const std::string_view cell = row[column];
      const std::size_t point = cell.find('.');
      if (point == std::string::npos)
        hundreds |= std::abs(parseValue(cell).value_or(0)) >= 100;
      else if (cell.size() - point != 4 || point > 4 ||
               !(std::abs(parseValue(cell).value_or(0)) >= 1))
        return;
      else
        grouped = grouped ? grouped : &row;
    }
    if (grouped && hundreds)
      Diagnostic(problem::kGroupedThousands, cellOf(*grouped, column), excerpt((*grouped)[column]))
          .hint("save the file without thousands separators, or with commas between cells")
          .raise();
  }

  /// Coding a column of numbers that has one slip would be a silent misreading, so a column is text
  /// only if most of its cells are.
  void encodeTextColumn(std::size_t column, const Row &firstText, DataArray &array) const {
    std::vector<std::string> texts;
    std::ptrdiff_t numericLead = 0;
    for (const Row &row : rows) {
      const std::string_view cell = texts.emplace_back(row[column]);
      if (!marksMissing(cell))
        numericLead += looksNumeric(cell) ? 1 : -1;
    }
    const std::string_view example = firstText[column];
    if (isDateWithYearLast(example))
      destination.warnings
          .emplace_back(problem::kUnorderedDates, cellOf(firstText, column), excerpt(example))
          .hint("dates of the form 2024-01-31 sort by time");
    else if (numericLead >= 0)
      Diagnostic(problem::kNotANumber, cellOf(firstText, column), excerpt(example),
                 excerpt(header.cells[column]))
          .hint(fmt::format(
              "write numbers with a plain `-` and a decimal {} without units or thousands "
              "separators, and a missing value as `NA`",
              decimalComma ? "comma, as elsewhere in this file," : "point,"))
          .raise();
    encodeTexts(texts, array);
  }

  Diagnostic badHeading(std::size_t column, std::string_view fault) const {
    return {problem::kBadHeader, cellOf(header, column), column + 1, fault};
  }

  SourceRange lineOf(const Row &row) const {
    return SourceRange{source, row.begin, row.begin}.enclosingLine();
  }

  /// Found by searching the line, so from a cell with an escaped quote on, each is the whole line.
  const std::vector<SourceRange> &placesOf(const Row &row) const {
    const auto [entry, isNew] = places.try_emplace(row.begin);
    std::vector<SourceRange> &found = entry->second;
    if (!isNew)
      return found;
    const SourceRange line = lineOf(row);
    for (std::size_t end = 0; const std::string_view cell : row.cells) {
      const std::size_t begin = line.text().find(cell, end);
      if (begin == std::string_view::npos)
        break;
      end = begin + cell.size();
      found.push_back({source, line.begin + begin, line.begin + end});
    }
    found.resize(row.cells.size(), line);
    return found;
  }

  SourceRange cellOf(const Row &row, std::size_t column) const { return placesOf(row).at(column); }

  Source source;
  char delimiter;
  Destination &destination;
  SplitFile split;
  Row header;
  /// Up to the last column that has a heading.
  std::size_t namedWidth = 0;
  std::vector<Row> &rows = split.rows;
  bool decimalComma = false;
  /// By the offset of the row. A wide table asks for many in one row.
  mutable std::map<std::size_t, std::vector<SourceRange>> places;
};

} // namespace

void readDelimitedTable(const Source &source, std::string_view delimiters,
                        Destination &destination) {
  TableReader(source, chooseDelimiter(source, delimiters), destination).read();
}

} // namespace lacewing
