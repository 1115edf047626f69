#pragma once
#include <chrono>
#include <string>
#include <string_view>

namespace lacewing::runtime {

/// A one-line progress bar on standard error, drawn only if that is a terminal. It waits before it
/// first appears, so a quick fit never flickers. One thread at a time may use it.
class ProgressBar {
public:
  ProgressBar();
  ProgressBar(const ProgressBar &) = delete;
  ProgressBar &operator=(const ProgressBar &) = delete;
  ~ProgressBar() { clear(); }

  /// Cheap to call often: it redraws at most ten times a second.
  void show(std::string_view label, double fraction);
  /// Erases the bar, so that other text can take its line.
  void clear();

private:
  bool onTerminal_;
  bool visible_ = false;
  std::chrono::steady_clock::time_point nextDraw_;
};

/// The text of the bar, shortened if need be to stay under `columns` characters.
[[nodiscard]] std::string formatProgress(std::string_view label, double fraction, int columns);

} // namespace lacewing::runtime
