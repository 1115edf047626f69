#include "compiler/data/Problems.h"
#include "compiler/data/Readers.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace lacewing {
namespace {

using Extents = std::vector<std::int64_t>;

struct Column {
  std::string name;
  /// The indices after the first, from 1: {2, 3} for `z[,2,3]`.
  Extents indices;
  SourceRange range;
  std::vector<double> values;
};

Column readHeading(Scanner &scanner) {
  const std::size_t begin = scanner.offset();
  Column column{.name = *scanner.takeName(), .range = scanner.since(begin)};
  scanner.expect('[');
  while (scanner.take(',')) {
    const Scanner atIndex = scanner;
    double index = 0;
    if (!scanner.takeValue(index) || index < 1 || index != std::floor(index))
      atIndex.expected("an index from 1").raise();
    column.indices.push_back(static_cast<std::int64_t>(std::min(index, kMaxElements + 1.0)));
  }
  if (!scanner.take(']'))
    scanner.expected("`,` or `]`")
        .hint("a heading leaves its first index empty, as in `x[]` and `y[,2]`")
        .raise();
  return column;
}

std::vector<Column> readHeader(Scanner &scanner) {
  std::vector<Column> columns;
  std::map<std::string, std::set<Extents>> seen;
  while (atRectangularTable(scanner)) {
    const Column &column = columns.emplace_back(readHeading(scanner));
    std::set<Extents> &others = seen[column.name];
    if (!others.empty() && others.begin()->size() != column.indices.size())
      Diagnostic(problem::kBadHeader, column.range, columns.size(),
                 fmt::format("gives `{}` another number of indices", column.name))
          .raise();
    if (!others.insert(column.indices).second)
      Diagnostic(problem::kBadHeader, column.range, columns.size(), "repeats an earlier one")
          .raise();
  }
  return columns;
}

/// A row may run over several lines, but it must end with a line, or a lost value would shift all
/// those after it.
void readRow(Scanner &scanner, std::vector<Column> &columns) {
  const std::size_t begin = scanner.offset();
  const auto refuse = [&] {
    const SourceRange line = scanner.since(begin).enclosingLine();
    Scanner counter(makeSource({}, std::string(line.text())));
    std::size_t count = 0;
    for (double value = 0; counter.takeValue(value);)
      ++count;
    Diagnostic(problem::kRowLength, line, count, columns.size())
        .hint("a missing value is written `NA`")
        .raise();
  };
  for (Column &column : columns) {
    if (scanner.takeValue(column.values.emplace_back()))
      continue;
    if (scanner.atEnd() || scanner.at("END"))
      refuse();
    Diagnostic(problem::kNotANumber, scanner.here(), excerpt(scanner.here().text()), column.name)
        .raise();
  }
  if (!scanner.atEnd() && !scanner.atLineStart() && !scanner.at("END"))
    refuse();
}

std::int64_t offsetOf(const Extents &indices, const Extents &extents) {
  std::int64_t offset = 0;
  for (std::size_t axis = indices.size(); axis-- > 0;)
    offset = offset * extents[axis + 1] + indices[axis] - 1;
  return offset * extents.front();
}

/// The columns of an array that hold a value.
std::vector<Column> filledColumns(const DataArray &array) {
  std::vector<Column> columns;
  const std::int64_t rows = array.extents.front();
  for (std::int64_t number = 0; number * rows < std::ssize(array.values); ++number) {
    const std::span values = std::span(array.values).subspan(number * rows, rows);
    if (std::ranges::all_of(values, [](double value) { return std::isnan(value); }))
      continue;
    Column &column = columns.emplace_back(Column{.values = {values.begin(), values.end()}});
    std::int64_t remaining = number;
    for (const std::int64_t extent : std::span(array.extents).subspan(1)) {
      column.indices.push_back(remaining % extent + 1);
      remaining /= extent;
    }
  }
  return columns;
}

/// The smallest array of at least `extents` that holds the columns. The rest of it is missing.
DataArray assemble(const std::vector<Column> &columns, Extents extents) {
  std::int64_t givenCount = 0;
  for (const Column &column : columns) {
    givenCount += std::ssize(column.values);
    extents.front() = std::max<std::int64_t>(extents.front(), std::ssize(column.values));
    for (std::size_t axis = 0; axis < column.indices.size(); ++axis)
      extents[axis + 1] = std::max(extents[axis + 1], column.indices[axis]);
  }
  DataArray array{.extents = std::move(extents), .range = columns.front().range};
  const std::int64_t limit = std::min(givenCount + kMaxImpliedValues, kMaxElements);
  array.values.assign(elementCount(array.extents, array.range, limit), kMissing);
  for (const Column &column : columns)
    std::ranges::copy(column.values,
                      array.values.begin() + offsetOf(column.indices, array.extents));
  return array;
}

/// Columns that an earlier array of the same name lacks extend it. Otherwise they replace it.
void storeColumns(const std::string &name, std::vector<Column> columns, Destination &destination) {
  Extents extents(columns.front().indices.size() + 1);
  auto &arrays = destination.dataset.arrays;
  const auto earlier = arrays.find(name);
  if (earlier != arrays.end() && extents.size() > 1 &&
      earlier->second.extents.size() == extents.size()) {
    std::vector<Column> kept = filledColumns(earlier->second);
    std::set<Extents> taken;
    for (const Column &column : kept)
      taken.insert(column.indices);
    if (std::ranges::none_of(columns, [&](const Column &c) { return taken.contains(c.indices); })) {
      std::ranges::move(kept, std::back_inserter(columns));
      extents = earlier->second.extents;
      arrays.erase(earlier);
    }
  }
  destination.store(name, assemble(columns, std::move(extents)));
}

} // namespace

bool atRectangularTable(Scanner scanner) { return scanner.takeName() && scanner.at("["); }

void readRectangularTable(Scanner &scanner, Destination &destination) {
  std::vector<Column> columns = readHeader(scanner);
  if (!destination.dataset.bugsForm)
    destination.dataset.bugsForm = columns.front().range;
  while (!scanner.atEnd() && !scanner.takeWord("END"))
    readRow(scanner, columns);

  std::map<std::string, std::vector<Column>> byName;
  for (Column &column : columns)
    byName[column.name].push_back(std::move(column));
  for (auto &[name, ofOneArray] : byName)
    storeColumns(name, std::move(ofOneArray), destination);
}

} // namespace lacewing
