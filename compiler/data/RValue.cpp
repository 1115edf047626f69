#include "compiler/data/RValue.h"

#include "compiler/data/Problems.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lacewing {

RValue RValueReader::read(const std::string &variable) {
  name = variable;
  const std::size_t begin = scanner.offset();
  if (scanner.takeCall("structure"))
    return structure(begin);
  RValue value;
  setElements(value.array);
  return value;
}

RValue RValueReader::structure(std::size_t opening) {
  RValue value;
  DataArray &array = value.array;
  std::optional<std::vector<std::int64_t>> extents;
  SourceRange extentsRange;
  do {
    const std::size_t begin = scanner.offset();
    const std::optional<std::string> label = scanner.takeLabel();
    if (label == ".Data" || (!label && array.extents.empty())) {
      value.hasDataLabel = label.has_value();
      setElements(array);
    } else if (label == ".Dim" || label == "dim") {
      value.hasModernDimLabel = label == "dim";
      extents = dimensions();
      extentsRange = scanner.since(begin);
    } else if (label == "levels" || label == ".Label") {
      const Vector levels = readVector();
      for (const std::string &level : levels.texts)
        array.labels.push_back(validUtf8(level));
    } else if (!label) {
      scanner.expected("an attribute such as `.Dim = c(2, 3)`").raise();
    } else if (closestSpelling(*label, std::vector<std::string>{".Dim", ".Data"})) {
      // Skipping a misspelt `.Dim` would flatten the array without a word.
      Diagnostic(problem::kUnexpectedToken, scanner.since(begin), "`.Data` or `.Dim`",
                 fmt::format("`{}`", *label))
          .raise();
    } else {
      scanner.skipArgument();
    }
  } while (scanner.takeSeparator(opening));

  if (array.extents.empty())
    Diagnostic(problem::kNoData, scanner.since(opening), name).raise();
  if (extents) {
    const std::int64_t needed = elementCount(*extents, extentsRange);
    if (needed != std::ssize(array.values))
      Diagnostic(problem::kWrongLength, extentsRange, name, array.values.size(),
                 fmt::format("{}", fmt::join(*extents, " x ")), needed)
          .raise();
    array.extents = std::move(*extents);
  }
  return value;
}

RValueReader::Vector RValueReader::readVector() {
  vectorBegin = scanner.offset();
  Vector vector;
  append(vector, 0);
  return vector;
}

void RValueReader::setElements(DataArray &array) {
  Vector vector = readVector();
  array.extents = {std::ssize(vector.numbers)};
  if (vector.texts.empty()) {
    array.values = std::move(vector.numbers);
    return;
  }
  padTexts(vector);
  encodeTexts(vector.texts, array);
}

std::vector<std::int64_t> RValueReader::dimensions() {
  const std::size_t begin = scanner.offset();
  const Vector written = readVector();
  const auto isCount = [](double number) { return number >= 0 && number == std::floor(number); };
  if (written.numbers.empty() || !std::ranges::all_of(written.numbers, isCount))
    Diagnostic(problem::kBadDimensions, scanner.since(begin), name).raise();
  if (written.numbers.size() > kMaxDataNesting)
    Diagnostic(problem::kNestedTooDeeply, scanner.since(begin), kMaxDataNesting).raise();
  std::vector<std::int64_t> extents;
  for (const double extent : written.numbers)
    extents.push_back(static_cast<std::int64_t>(std::min(extent, kMaxElements + 1.0)));
  return extents;
}

void RValueReader::append(Vector &vector, int depth) {
  if (appendNumberOrRange(vector.numbers))
    return;
  const SourceRange token = scanner.here();
  if (depth > kMaxDataNesting)
    Diagnostic(problem::kNestedTooDeeply, token, kMaxDataNesting).raise();

  const bool quoted = scanner.atQuote();
  std::optional<std::string> word = scanner.takeName();
  if (!word)
    scanner.expected(fmt::format("a value of `{}`", name)).raise();
  if (quoted) {
    padTexts(vector);
    vector.texts.push_back(std::move(*word));
    vector.numbers.push_back(kMissing);
  } else if (scanner.take('(')) {
    appendCall(*word, token.begin, vector, depth + 1);
  } else {
    Diagnostic(problem::kNotANumber, token, excerpt(*word), name)
        .hint("a missing value is written `NA`")
        .raise();
  }
}

bool RValueReader::appendNumberOrRange(std::vector<double> &numbers) {
  const std::size_t begin = scanner.offset();
  double first = 0;
  if (!scanner.takeValue(first))
    return false;
  if (!scanner.take(':')) {
    numbers.push_back(first);
    return true;
  }
  double last = 0;
  if (!scanner.takeValue(last))
    scanner.expected("the number that ends the range").raise();
  if (std::isnan(last - first))
    Diagnostic(problem::kNotANumber, scanner.since(begin), excerpt(scanner.since(begin).text()),
               name)
        .raise();
  const double count = std::floor(std::abs(last - first)) + 1;
  destination.allowImplied(count, scanner.since(begin));
  const std::size_t oldSize = numbers.size();
  numbers.resize(oldSize + static_cast<std::size_t>(count));
  for (double steps = 0; double &number : std::span(numbers).subspan(oldSize))
    number = last < first ? first - steps++ : first + steps++;
  return true;
}

void RValueReader::appendCall(const std::string &function, std::size_t opening, Vector &vector,
                              int depth) {
  std::vector<double> &numbers = vector.numbers;
  const std::size_t oldSize = numbers.size();
  if (function == "c") {
    if (scanner.take(')'))
      return;
    do {
      // Nearly all of a large file is numbers, which need no search for a label.
      if (scanner.atDigit() && appendNumberOrRange(numbers))
        continue;
      scanner.takeLabel();
      append(vector, depth);
    } while (scanner.takeSeparator(opening));
  } else if (function == "as.integer" || function == "as.numeric" || function == "as.double") {
    append(vector, depth);
    scanner.close(opening);
    if (function == "as.integer")
      for (double &number : std::span(numbers).subspan(oldSize))
        number = std::trunc(number);
  } else if (function == "numeric" || function == "integer" || function == "logical" ||
             function == "character") {
    double length = 0;
    if (!scanner.takeValue(length) || !(length >= 0))
      Diagnostic(problem::kBadDimensions, scanner.since(opening), name).raise();
    scanner.close(opening);
    destination.allowImplied(length, scanner.since(opening));
    numbers.resize(oldSize + static_cast<std::size_t>(length));
  } else {
    Diagnostic(problem::kUnsupportedValue, scanner.since(opening), name,
               fmt::format("a call of `{}`", excerpt(function)))
        .hint(function == "list" ? "give each array its own name, and each chain its own file"
                                 : "R code is not run; compute the value in R and `dump` it")
        .raise();
  }
}

/// Gives an empty text to each number since the last text, all of which must be missing.
void RValueReader::padTexts(Vector &vector) const {
  if (!std::ranges::all_of(std::span(vector.numbers).subspan(vector.texts.size()),
                           [](double number) { return std::isnan(number); }))
    Diagnostic(problem::kUnsupportedValue, scanner.since(vectorBegin), name,
               "a mix of text and numbers")
        .raise();
  vector.texts.resize(vector.numbers.size());
}

} // namespace lacewing
