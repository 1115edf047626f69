#include "runtime/mcmc/WarmupSchedule.h"

#include <algorithm>

namespace lacewing::runtime {
namespace {

constexpr int kShortestWindow = 4;
/// A tuned metric is not replaced by one made from fewer draws than this.
constexpr int kShortestLongWindow = 20;
constexpr int kShortestStepTuning = 10;

} // namespace

WarmupSchedule::WarmupSchedule(int iterations, bool tuned)
    : iterations_(iterations), shortWindowsEnd_(tuned ? 0 : iterations / 3),
      windowsEnd_(iterations - std::max(iterations / 6, kShortestStepTuning)) {
  if (windowsEnd_ < (tuned ? kShortestLongWindow : kShortestWindow))
    shortWindowsEnd_ = windowsEnd_ = 0;
  openWindow();
}

int WarmupSchedule::limitDepth(int maxDepth) const {
  if (!inShortWindow())
    return maxDepth;
  return std::min(maxDepth, elapsed_ < 5 * kShortestWindow ? 4 : 6);
}

bool WarmupSchedule::advance() {
  if (++elapsed_ != windowEnd_)
    return false;
  openWindow();
  return true;
}

void WarmupSchedule::openWindow() {
  const int left = windowsEnd_ - elapsed_;
  int length = left;
  if (inShortWindow())
    length = std::max(kShortestWindow, elapsed_ / 5);
  else if (left >= 3 * kShortestLongWindow && 4 * left > 3 * (windowsEnd_ - shortWindowsEnd_))
    length = left / 3;
  // A remainder shorter than this window joins it.
  windowEnd_ = left < 2 * length ? windowsEnd_ : elapsed_ + length;
}

} // namespace lacewing::runtime
