#include "compiler/driver/Console.h"

#include <csignal>
#include <map>
#include <system_error>
#include <utility>

namespace lacewing {
namespace {

std::atomic<bool> interruptFlag = false;

/// Programs such as `timeout` send a signal twice at once, which counts as one.
void stopThenEnd(int signal) {
  using Clock = std::chrono::steady_clock;
  static std::atomic<Clock::time_point> first;
  Clock::time_point earlier;
  interruptFlag = true;
  if (!first.compare_exchange_strong(earlier, Clock::now()) &&
      Clock::now() - earlier > std::chrono::milliseconds(200)) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
}

} // namespace

void flushWarnings(Warnings &warnings) {
  constexpr int kMostOfAKind = 20;
  std::map<std::string_view, int> counts;
  for (const Diagnostic &warning : std::exchange(warnings, {}))
    if (++counts[warning.id] <= kMostOfAKind)
      fmt::print(stderr, "{}", render(warning, "warning"));
  for (const auto &[id, count] : counts)
    if (count > kMostOfAKind)
      fmt::print(stderr, "warning: {} more of that kind [{}]\n", count - kMostOfAKind, id);
}

bool reportingErrors(Warnings &warnings, const std::function<void()> &work) {
  std::string failure;
  try {
    work();
  } catch (const InputError &error) {
    failure = render(error.diagnostic, "error");
  } catch (const std::system_error &error) {
    failure = fmt::format("error: {}\n", error.what());
  } catch (const std::bad_alloc &) {
    failure = "error: there is not enough memory for this model\n";
  } catch (const std::exception &error) {
    failure = fmt::format("internal error, a fault of lacewing's: {}\n", error.what());
  }
  std::fflush(stdout);
  flushWarnings(warnings);
  fmt::print(stderr, "{}", failure);
  return failure.empty();
}

void catchInterrupts(bool secondEnds) {
  struct sigaction action{};
  action.sa_handler = secondEnds ? stopThenEnd : +[](int) { interruptFlag = true; };
  action.sa_flags = secondEnds ? SA_RESTART : 0;
  sigaction(SIGINT, &action, nullptr);
  if (secondEnds)
    sigaction(SIGTERM, &action, nullptr);
}

std::atomic<bool> &interrupted() { return interruptFlag; }

ConsoleWatch::ConsoleWatch(Warnings &warnings, std::optional<double> seconds) {
  progress = [this, &warnings](std::string_view stage, double fraction) {
    flushWarnings(warnings);
    bar.show(stage, fraction);
  };
  interrupted = &interruptFlag;
  if (seconds)
    deadline = std::chrono::steady_clock::now() +
               std::chrono::milliseconds(static_cast<std::int64_t>(1000 * *seconds));
}

} // namespace lacewing
