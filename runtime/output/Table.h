#pragma once
#include "runtime/diagnostics/Summary.h"

#include <span>
#include <string>

namespace lacewing::runtime {

struct NamedSummary {
  std::string name;
  Summary summary;
};

/// An aligned table for the terminal: a header and a line for each row, each ending in a newline.
/// A row has the digits to resolve about a hundredth of its sd. Undefined values are dashes.
[[nodiscard]] std::string formatTable(std::span<const NamedSummary> rows, bool withDiagnostics);

} // namespace lacewing::runtime
