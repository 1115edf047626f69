#include "compiler/driver/TableReader.h"

#include "compiler/driver/Problems.h"

#include <charconv>
#include <cmath>

namespace lacewing {

TableReader::TableReader(std::filesystem::path file, bool mayBeCutOff)
    : path(std::move(file)), needsNewline(mayBeCutOff) {
  if (std::error_code absent; std::filesystem::is_regular_file(path, absent))
    stream.open(path);
  if (!stream.is_open())
    Diagnostic(problem::kDamagedFit, {}, path.string(), "it is missing, or may not be read")
        .raise();
}

std::vector<std::string> TableReader::headings() {
  if (!nextRow())
    fail("it is empty");
  std::vector<std::string> names;
  while (position <= line.size())
    names.push_back(text());
  return names;
}

void TableReader::expectHeadings(const std::vector<std::string> &expected) {
  const std::vector<std::string> found = headings();
  if (found.size() != expected.size())
    fail(fmt::format("expected {} columns with commas between them, but found {}", expected.size(),
                     found.size()));
  // A spreadsheet may put a byte-order mark before the first.
  for (std::size_t k = 0; k < found.size(); ++k)
    if (found[k] != expected[k] && found[k] != "\xEF\xBB\xBF" + expected[k])
      fail(fmt::format("column {} is `{}`, but should be `{}`", k + 1, excerpt(found[k]),
                       excerpt(expected[k])));
}

bool TableReader::nextRow() {
  position = 0;
  while (std::getline(stream, line) && !(needsNewline && stream.eof())) {
    ++lineNumber;
    if (line.ends_with('\r'))
      line.pop_back();
    if (line.find_first_not_of(", ") != std::string::npos)
      return true;
  }
  return false;
}

std::string_view TableReader::nextField() {
  if (position > line.size())
    fail("the row is too short");
  // Only names are quoted, for the commas between their indices.
  const bool quoted = line[position] == '"';
  const std::size_t first = position + (quoted ? 1 : 0);
  const std::size_t end = std::min(line.find(quoted ? '"' : ',', first), line.size());
  position = end + (quoted ? 2 : 1);
  return std::string_view(line).substr(first, end - first);
}

double TableReader::number() {
  const std::string_view field = nextField();
  double value = NAN;
  const auto [end, error] = std::from_chars(field.begin(), field.end(), value);
  if (!field.empty() && (error != std::errc() || end != field.end()))
    fail(fmt::format("`{}` is not a number", excerpt(field)));
  return value;
}

void TableReader::skip(std::size_t count) {
  for (std::size_t k = 0; k < count; ++k)
    nextField();
}

void TableReader::fail(std::string_view why) const {
  Diagnostic(problem::kDamagedFit, {}, path.string(),
             fmt::format("at line {}, {}", lineNumber, why))
      .hint("the files of a fit must stay as lacewing wrote them")
      .raise();
}

} // namespace lacewing
