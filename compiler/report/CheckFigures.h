#pragma once
#include "compiler/report/Replication.h"

namespace lacewing::report {

/// The plots and statistics that suit the variable: censored, binary or other.
[[nodiscard]] std::string checkFigures(const Replicated &variable);

} // namespace lacewing::report
