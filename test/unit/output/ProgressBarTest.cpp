#include "runtime/output/ProgressBar.h"

#include <gmock/gmock.h>
#include <pty.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <thread>

namespace lacewing::runtime {
namespace {

/// Shows a bar after its first delay, with standard error sent to `writeEnd`, and returns the text
/// that arrives at `readEnd`. Closes both.
std::string drawnOn(int readEnd, int writeEnd) {
  const int original = ::dup(STDERR_FILENO);
  ::dup2(writeEnd, STDERR_FILENO);
  {
    ProgressBar bar;
    std::this_thread::sleep_for(std::chrono::milliseconds(210));
    bar.show("sampling", 0.5);
  }
  ::dup2(original, STDERR_FILENO);
  ::close(original);
  ::close(writeEnd);

  std::string text;
  for (char character = 0; ::read(readEnd, &character, 1) == 1;)
    text += character;
  ::close(readEnd);
  return text;
}

TEST(ProgressBar, DrawsOnATerminalAndErasesItself) {
  int reader = 0, terminal = 0;
  if (::openpty(&reader, &terminal, nullptr, nullptr, nullptr) != 0)
    GTEST_SKIP() << "no pseudo-terminal is available";
  EXPECT_EQ(drawnOn(reader, terminal), "\r[============            ]  50% sampling\x1b[K\r\x1b[K");
}

TEST(ProgressBar, IsSilentOnAPipe) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe(ends.data()), 0);
  EXPECT_EQ(drawnOn(ends[0], ends[1]), "");
}

TEST(ProgressBar, StaysInRangeAndOnOneLine) {
  EXPECT_THAT(formatProgress("x", 7, 80), testing::EndsWith("=] 100% x"));
  EXPECT_THAT(formatProgress("x", std::nan(""), 80), testing::EndsWith(" ]   0% x"));
  EXPECT_EQ(formatProgress(std::string(100, 'x'), 0.5, 40).size(), 39U);
}

} // namespace
} // namespace lacewing::runtime
