#pragma once
#include "runtime/output/Table.h"

#include <array>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

/// The CSV files of a kept fit. A failure throws std::system_error naming the file.
namespace lacewing::runtime {

inline constexpr std::array kSummaryHeadings{
    "variable", "mean", "sd", "q2.5", "q50", "q97.5", "mcse_mean", "ess_bulk", "ess_tail", "rhat"};

/// A row for each variable. Undefined values are empty fields.
void writeSummaryCsv(const std::filesystem::path &path, std::span<const NamedSummary> rows);

/// A row for each of `names`, under `variable`, with a column for each heading.
void writeColumnsCsv(const std::filesystem::path &path, std::span<const std::string> names,
                     const std::vector<std::pair<const char *, std::span<const double>>> &columns);

/// A row for each draw. There is a column for each name, and all are equally long.
void writeChainCsv(const std::filesystem::path &path, std::span<const std::string> names,
                   std::span<const std::span<const double>> columns);

} // namespace lacewing::runtime
