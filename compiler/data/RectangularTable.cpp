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
    if (column.indices.size() + 1 == kMaxDataNesting)
      Diagnostic(problem::kNestedTooDeeply, column.range, kMaxDataNesting).raise();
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

/// Whether `array` has no value in the column at `indices`.
bool lacksColumn(const DataArray &array, const Extents &indices) {
  if (!std::ranges::equal(indices, std::span(array.extents).subspan(1), std::less_equal()))
    return true;
  return std::ranges::all_of(
      std::span(array.values).subspan(offsetOf(indices, array.extents), array.extents.front()),
      [](double value) { return std::isnan(value); });
}

/// Gives `array` the larger `extents`. The new elements are missing.
void enlarge(DataArray &array, Extents extents, std::int64_t size) {
  const bool staysInPlace = std::equal(extents.begin(), extents.end() - 1, array.extents.begin());
  std::vector<double> old;
  if (!staysInPlace)
    old.swap(array.values);
  array.values.resize(size, kMissing);
  const std::int64_t rows = array.extents.front();
  for (std::int64_t number = 0; number * rows < std::ssize(old); ++number) {
    Extents indices;
    std::int64_t remaining = number;
    for (const std::int64_t extent : std::span(array.extents).subspan(1)) {
      indices.push_back(remaining % extent + 1);
      remaining /= extent;
    }
    std::copy_n(old.begin() + number * rows, rows,
                array.values.begin() + offsetOf(indices, extents));
  }
  array.extents = std::move(extents);
}

/// Columns that an earlier array of the same name lacks extend it. Otherwise they replace it.
void storeColumns(const std::string &name, const std::vector<Column> &columns,
                  Destination &destination) {
  DataArray array{.extents = Extents(columns.front().indices.size() + 1)};
  auto &arrays = destination.dataset.arrays;
  if (const auto earlier = arrays.find(name);
      earlier != arrays.end() && array.extents.size() > 1 &&
      earlier->second.extents.size() == array.extents.size() &&
      std::ranges::all_of(columns, [&](const Column &column) {
        return lacksColumn(earlier->second, column.indices);
      }))
    array = std::move(arrays.extract(earlier).mapped());
  array.range = columns.front().range;
  array.labels.clear();

  Extents extents = array.extents;
  std::int64_t givenCount = std::ssize(array.values);
  for (const Column &column : columns) {
    givenCount += std::ssize(column.values);
    extents.front() = std::max<std::int64_t>(extents.front(), std::ssize(column.values));
    for (std::size_t axis = 0; axis < column.indices.size(); ++axis)
      extents[axis + 1] = std::max(extents[axis + 1], column.indices[axis]);
  }
  const std::int64_t size = elementCount(extents, array.range);
  destination.allowImplied(std::max(static_cast<double>(size - givenCount), 0.0), array.range);
  enlarge(array, std::move(extents), size);
  for (const Column &column : columns)
    std::ranges::copy(column.values,
                      array.values.begin() + offsetOf(column.indices, array.extents));
  destination.store(name, std::move(array));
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
  for (const auto &[name, ofOneArray] : byName)
    storeColumns(name, ofOneArray, destination);
}

} // namespace lacewing
