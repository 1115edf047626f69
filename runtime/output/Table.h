#pragma once
#include "runtime/diagnostics/Summary.h"

#include <span>
#include <string>
#include <vector>

namespace lacewing::runtime {

struct NamedSummary {
  std::string name;
  Summary summary;
};

/// An aligned table for the terminal: a header and a line for each row, each ending in a newline.
/// A row has the digits to resolve about a hundredth of its sd. Undefined values are dashes.
[[nodiscard]] std::string formatTable(std::span<const NamedSummary> rows, bool withDiagnostics);

/// A line for each row, with the first column to the left and the others to the right.
[[nodiscard]] std::string alignColumns(std::span<const std::vector<std::string>> lines);

} // namespace lacewing::runtime
