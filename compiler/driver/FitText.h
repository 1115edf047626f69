#pragma once
#include "compiler/driver/Fit.h"

/// A fit in words, for a terminal.
namespace lacewing {

/// Text from a file, without anything that a terminal would act on.
[[nodiscard]] std::string printable(std::string_view text);

[[nodiscard]] Fit::Codings findCodings(const ir::Program &program, const Dataset &data);
/// A note for each.
[[nodiscard]] std::string describeCodings(const Fit::Codings &codings);

/// The summaries with their labels.
[[nodiscard]] std::string describeSummaries(const Fit &fit);
/// How the fit was made, in a line or a few, and then its verdict.
[[nodiscard]] std::string describeOutcome(const Fit &fit);
[[nodiscard]] std::string describeCriteria(const DrawnCriteria &criteria);
/// A line for each way in which they fall short.
[[nodiscard]] std::vector<std::string> cautionsOn(const DrawnCriteria &criteria);

} // namespace lacewing
