#pragma once
#include <atomic>
#include <chrono>
#include <functional>
#include <string_view>

namespace lacewing::runtime {

/// How the caller follows and ends a fit.
struct Watch {
  /// Called now and then on the calling thread.
  std::function<void(std::string_view stage, double fraction)> progress = [](auto, auto) {};
  /// May be set from a signal handler.
  const std::atomic<bool> *interrupted = nullptr;
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();

  [[nodiscard]] bool wasInterrupted() const { return interrupted && *interrupted; }
  [[nodiscard]] bool mustStop() const {
    return wasInterrupted() || std::chrono::steady_clock::now() > deadline;
  }
};

} // namespace lacewing::runtime
