#pragma once
#include "compiler/report/Subject.h"
#include "runtime/model/Watch.h"

/// The contents of the sections of a report, as HTML; empty where there is nothing to say.
namespace lacewing::report {

[[nodiscard]] std::string verdictSection(const Fit &fit);
[[nodiscard]] std::string summarySection(const Fit &fit);
[[nodiscard]] std::string comparisonSection(const Subject &subject);
[[nodiscard]] std::string graphFigure(const Study &study);
[[nodiscard]] std::string plotSection(const Subject &subject);
/// These two throw InputError if the model cannot be simulated.
[[nodiscard]] std::string priorSection(const Subject &subject, const Study &study,
                                       const runtime::Watch &watch);
[[nodiscard]] std::string checkSection(const Fit &fit, const Study &study,
                                       const FitOptions &options, const runtime::Watch &watch);

/// `watch`, stopping after that many seconds from now at the latest.
[[nodiscard]] inline runtime::Watch limitedTo(runtime::Watch watch, int seconds) {
  watch.deadline =
      std::min(watch.deadline, std::chrono::steady_clock::now() + std::chrono::seconds(seconds));
  return watch;
}

} // namespace lacewing::report
