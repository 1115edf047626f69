#include "compiler/data/Problems.h"
#include "compiler/data/RValue.h"
#include "compiler/data/Readers.h"

#include <algorithm>

namespace lacewing {
namespace {

constexpr const char *kOrderAdvice = "say which is meant with `--order row` or `--order column`";

/// What a value stands in, which is a clue to the program that wrote it.
enum class Container { Assignment, List, RStructure };

struct Entry {
  std::string name;
  SourceRange range;
  /// Absent for `NULL`.
  std::optional<RValue> value;
};

class RDataReader {
public:
  RDataReader(const Source &source, ElementOrder forced, Destination &output)
      : scanner(source), values(scanner, output), forcedOrder(forced), destination(output) {}

  void read() {
    while (!scanner.atEnd()) {
      if (scanner.take(';') || takeList())
        continue;
      if (atRectangularTable(scanner))
        readRectangularTable(scanner, destination);
      else
        readAssignment();
    }
  }

private:
  void readAssignment() {
    Entry entry = readName("a name or `list(`");
    if (!scanner.takeAssignment())
      scanner.expected(fmt::format("`<-` after `{}`", excerpt(entry.name))).raise();
    // The name of a whole list, as in `data <- list(...)`, is of no use to a model.
    if (takeList())
      return;
    readValue(entry);
    store(std::move(entry), Container::Assignment);
    if (!scanner.atEnd() && !scanner.atLineStart() && !scanner.at(";"))
      scanner.expected("a new line or `;`").hint("a data file holds values, not formulas").raise();
  }

  bool takeList() {
    const std::size_t begin = scanner.offset();
    Scanner ahead = scanner;
    const bool wrapped = ahead.takeCall("structure");
    if (!ahead.takeCall("list"))
      return false;
    scanner.takeCall("structure");
    std::vector<Entry> entries = readListEntries();
    if (wrapped)
      while (scanner.takeSeparator(begin))
        readListAttribute(entries);
    for (Entry &entry : entries) {
      if (entry.name.empty())
        Diagnostic(problem::kUnexpectedToken, entry.range, "`name = value`", "a value with no name")
            .raise();
      store(std::move(entry), wrapped ? Container::RStructure : Container::List);
    }
    return true;
  }

  std::vector<Entry> readListEntries() {
    const std::size_t opening = scanner.offset();
    scanner.takeCall("list");
    std::vector<Entry> entries;
    if (scanner.take(')'))
      return entries;
    do {
      Entry entry{.range = scanner.here()};
      if (Scanner(scanner).takeLabel()) {
        entry = readName("a name");
        scanner.expect('=');
      }
      readValue(entry);
      entries.push_back(std::move(entry));
    } while (scanner.takeSeparator(opening));
    return entries;
  }

  /// Old versions of R give the names of a list after it.
  void readListAttribute(std::vector<Entry> &entries) {
    const std::optional<std::string> label = scanner.takeLabel();
    if (label != ".Names" && label != "names") {
      scanner.skipArgument();
      return;
    }
    const std::size_t opening = scanner.offset();
    const bool several = scanner.takeCall("c");
    for (Entry &entry : entries) {
      if (&entry != entries.data())
        scanner.expect(',');
      entry.name = readName("a name for each value of the list").name;
    }
    if (several)
      scanner.close(opening);
  }

  Entry readName(std::string_view wanted) {
    const std::size_t begin = scanner.offset();
    std::optional<std::string> name = scanner.takeName();
    if (!name)
      scanner.expected(wanted).raise();
    return {std::move(*name), scanner.since(begin)};
  }

  void readValue(Entry &entry) {
    if (!scanner.takeWord("NULL"))
      entry.value = values.read(entry.name.empty() ? "list" : entry.name);
  }

  void store(Entry entry, Container container) {
    if (!entry.value)
      return;
    DataArray &array = entry.value->array;
    array.range = entry.range;
    if (writtenForBugs(entry, container) && !destination.dataset.bugsForm)
      destination.dataset.bugsForm = entry.range;
    if (container == Container::Assignment && !entry.value->hasDataLabel)
      destination.dataset.dumpForm = entry.range;
    const auto isLong = [](std::int64_t extent) { return extent > 1; };
    if (std::ranges::count_if(array.extents, isLong) > 1 &&
        orderOf(entry, container) == ElementOrder::RowMajor)
      reorderFromRowMajor(array);
    destination.store(entry.name, std::move(array));
  }

  static bool writtenForBugs(const Entry &entry, Container container) {
    return entry.value->hasDataLabel && container != Container::Assignment;
  }

  ElementOrder orderOf(const Entry &entry, Container container) {
    if (forcedOrder != ElementOrder::Detect)
      return forcedOrder;
    const RValue &value = *entry.value;
    refuseMixedStyles(entry);
    if (writtenForBugs(entry, container)) {
      if (value.hasModernDimLabel)
        Diagnostic(problem::kUnknownOrder, entry.range, entry.name,
                   "it has WinBUGS's `.Data=` but R's `dim=`")
            .hint(kOrderAdvice)
            .raise();
      return ElementOrder::RowMajor;
    }
    if (value.hasDataLabel)
      doubt(entry, "its `.Data=` suggests that it came from WinBUGS, which goes row by row");
    else if (container == Container::List && !value.hasModernDimLabel)
      doubt(entry, "some programs read such a list row by row");
    return ElementOrder::ColumnMajor;
  }

  void refuseMixedStyles(const Entry &entry) {
    (entry.value->hasDataLabel ? withDataLabel : withoutDataLabel) = entry.range;
    if (withDataLabel && withoutDataLabel)
      Diagnostic(problem::kUnknownOrder, entry.range, entry.name,
                 "the file has arrays both with and without `.Data=`")
          .note("this one is in the other style",
                entry.value->hasDataLabel ? *withoutDataLabel : *withDataLabel)
          .hint(kOrderAdvice)
          .raise();
  }

  void doubt(const Entry &entry, std::string_view reason) {
    destination.warnings.emplace_back(problem::kDoubtfulOrder, entry.range, entry.name, reason)
        .hint(kOrderAdvice);
  }

  Scanner scanner;
  RValueReader values;
  ElementOrder forcedOrder;
  Destination &destination;
  std::optional<SourceRange> withDataLabel;
  std::optional<SourceRange> withoutDataLabel;
};

} // namespace

void readRData(const Source &source, ElementOrder order, Destination &destination) {
  RDataReader(source, order, destination).read();
}

} // namespace lacewing
