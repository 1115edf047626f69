#pragma once
#include "compiler/syntax/Diagnostic.h"
#include "runtime/model/Watch.h"
#include "runtime/output/ProgressBar.h"

/// What the programs that talk to a terminal share. Nothing else in the driver prints.
namespace lacewing {

enum class ExitStatus { Fitted = 0, BadInput = 1, BadUsage = 2, Untrusted = 3, Interrupted = 130 };

/// Prints the warnings to standard error and forgets them.
void flushWarnings(Warnings &warnings);

/// Runs `work`, then prints the warnings and whatever it threw. Returns whether it threw nothing.
bool reportingErrors(Warnings &warnings, const std::function<void()> &work);

/// Makes Ctrl-C stop the work at hand, not the program; with `secondEnds`, only the first time,
/// and SIGTERM likewise.
void catchInterrupts(bool secondEnds);
/// Whether there has been one, since it was last cleared.
[[nodiscard]] std::atomic<bool> &interrupted();

/// Shows progress and warnings as work goes on, and stops it on Ctrl-C or after `seconds`.
class ConsoleWatch : public runtime::Watch {
public:
  explicit ConsoleWatch(Warnings &warnings, std::optional<double> seconds = {});
  /// Erases the bar, so that other text can take its line.
  void clear() { bar.clear(); }

private:
  runtime::ProgressBar bar;
};

} // namespace lacewing
