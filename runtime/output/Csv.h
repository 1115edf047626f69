#pragma once
#include "runtime/output/Table.h"

#include <filesystem>
#include <span>
#include <string>
#include <vector>

/// The CSV files of a kept fit. A failure throws std::system_error naming the file.
namespace lacewing::runtime {

/// A row for each variable. Undefined values are empty fields.
void writeSummaryCsv(const std::filesystem::path &path, std::span<const NamedSummary> rows);

/// A row for each of `names`, under `variable`, with a column for each heading.
void writeColumnsCsv(const std::filesystem::path &path, std::span<const std::string> names,
                     const std::vector<std::pair<const char *, std::span<const double>>> &columns);

/// A row for each draw. There is a column for each name, and all are equally long.
void writeChainCsv(const std::filesystem::path &path, std::span<const std::string> names,
                   std::span<const std::span<const double>> columns);

} // namespace lacewing::runtime
