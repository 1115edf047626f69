#include "runtime/output/ProgressBar.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace lacewing::runtime {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kFirstDelay{200};
constexpr std::chrono::milliseconds kRedrawInterval{100};
constexpr int kBarWidth = 24;

int terminalColumns() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/// Returns to the start of the line, writes, and erases whatever is left of the old text.
void replaceLine(std::string_view text) {
  std::fputs(fmt::format("\r{}\x1b[K", text).c_str(), stderr);
}

} // namespace

std::string formatProgress(std::string_view label, double fraction, int columns) {
  fraction = fraction > 0 ? std::min(fraction, 1.0) : 0;
  const std::string filled(static_cast<std::size_t>(fraction * kBarWidth), '=');
  const std::string line =
      fmt::format("[{:<{}}] {:3}% {}", filled, kBarWidth, static_cast<int>(100 * fraction), label);
  // A line that wrapped could not be redrawn in place.
  return fmt::format("{:.{}}", line, std::max(columns - 1, 0));
}

ProgressBar::ProgressBar()
    : onTerminal_(::isatty(STDERR_FILENO) == 1), nextDraw_(Clock::now() + kFirstDelay) {}

void ProgressBar::show(std::string_view label, double fraction) {
  if (!onTerminal_ || Clock::now() < nextDraw_)
    return;
  nextDraw_ = Clock::now() + kRedrawInterval;
  replaceLine(formatProgress(label, fraction, terminalColumns()));
  visible_ = true;
}

void ProgressBar::clear() {
  if (visible_)
    replaceLine("");
  visible_ = false;
}

} // namespace lacewing::runtime
