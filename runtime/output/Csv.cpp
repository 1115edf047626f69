#include "runtime/output/Csv.h"

#include "runtime/output/FieldWriter.h"

namespace lacewing::runtime {

void writeSummaryCsv(const std::filesystem::path &path, std::span<const NamedSummary> rows) {
  FieldWriter csv(path);
  for (const char *heading : kSummaryHeadings)
    csv.text(heading);
  csv.endRow();
  for (const auto &[name, summary] : rows) {
    csv.text(name);
    for (const double value : {summary.mean, summary.sd, summary.q025, summary.q50, summary.q975,
                               summary.mcseMean, summary.essBulk, summary.essTail, summary.rhat})
      csv.number(value, "");
    csv.endRow();
  }
  csv.close();
}

void writeColumnsCsv(const std::filesystem::path &path, std::span<const std::string> names,
                     const std::vector<std::pair<const char *, std::span<const double>>> &columns) {
  FieldWriter csv(path);
  csv.text("variable");
  for (const auto &[heading, values] : columns)
    csv.text(heading);
  csv.endRow();
  for (std::size_t row = 0; row < names.size(); ++row) {
    csv.text(names[row]);
    for (const auto &[heading, values] : columns)
      csv.number(values[row], "");
    csv.endRow();
  }
  csv.close();
}

void writeChainCsv(const std::filesystem::path &path, std::span<const std::string> names,
                   std::span<const std::span<const double>> columns) {
  FieldWriter csv(path);
  csv.table(names, columns);
  csv.close();
}

} // namespace lacewing::runtime
