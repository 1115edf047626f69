#include "compiler/data/Dataset.h"

#include "compiler/data/Problems.h"
#include "compiler/data/Readers.h"

namespace lacewing {
namespace {

bool startsLikeR(Scanner scanner) {
  return scanner.atEnd() || scanner.takeCall("list") || scanner.takeCall("structure") ||
         (scanner.takeName() && (scanner.at("[") || scanner.takeAssignment()));
}

} // namespace

/// WinBUGS files have no extension of their own, so where it does not tell, the first tokens do.
void readAnyFormat(const Source &source, ElementOrder order, Destination &destination) {
  const std::string extension = lowerCase(std::filesystem::path(source->name).extension().string());
  const Scanner start(source);
  if (extension == ".csv" || extension == ".tsv")
    readDelimitedTable(source, "\t;,|", destination);
  else if (start.at("{") || start.at("[") || (extension == ".json" && !start.atEnd()))
    readJson(source, destination);
  else if (extension == ".r" || extension == ".rdump" || startsLikeR(start))
    readRData(source, order, destination);
  else
    readDelimitedTable(source, "\t;,| ", destination);
}

void readData(const Source &source, Dataset &dataset, Warnings &warnings, ElementOrder order) {
  Destination destination{dataset, warnings};
  readAnyFormat(source, order, destination);
  if (destination.storedCount == 0)
    warnings.emplace_back(problem::kNoData, SourceRange{}, source->name);
}

void setScalar(std::string_view assignment, Dataset &dataset) {
  Scanner scanner(makeSource("--set", std::string(assignment)));
  DataArray scalar{.extents = {1}, .values = {0}, .range = scanner.here()};
  const std::optional<std::string> name = scanner.takeLabel();
  if (!name || !scanner.takeValue(scalar.values.front()) || !scanner.atEnd())
    Diagnostic(problem::kBadSetting, scanner.here(), excerpt(assignment)).raise();
  dataset.arrays[*name] = std::move(scalar);
}

} // namespace lacewing
