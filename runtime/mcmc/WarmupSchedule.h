#pragma once

namespace lacewing::runtime {

/// Divides warm-up into windows, each of which ends with a new metric made from its own draws.
///
/// From a cold start the first third has many short windows, since a poor metric wastes every step
/// and draws from the way in must soon be forgotten. Two long windows follow, and the last sixth
/// tunes the step size alone.
class WarmupSchedule {
public:
  WarmupSchedule() = default;
  /// A sampler that is `tuned` already skips the short windows.
  WarmupSchedule(int iterations, bool tuned);

  [[nodiscard]] int remaining() const { return iterations_ - elapsed_; }
  /// Whether the present iteration belongs to a window.
  [[nodiscard]] bool inWindow() const { return elapsed_ < windowEnd_; }
  [[nodiscard]] bool inShortWindow() const { return elapsed_ < shortWindowsEnd_; }
  /// Limits the depth of trees while the metric is too poor for long ones to pay.
  [[nodiscard]] int limitDepth(int maxDepth) const;

  /// Ends the present iteration, and says whether it completed a window.
  bool advance();

private:
  void openWindow();

  int iterations_ = 0;
  int shortWindowsEnd_ = 0;
  int windowsEnd_ = 0;
  int elapsed_ = 0;
  int windowEnd_ = 0;
};

} // namespace lacewing::runtime
