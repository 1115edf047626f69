#pragma once
#include "compiler/driver/Study.h"
#include "runtime/output/Series.h"

namespace lacewing {

namespace script {
struct Workspace;
}

/// The commands of JAGS, a line at a time.
class JagsSession {
public:
  /// `model in`, `model clear`, `data in` and `data clear` change `study`, and `compile` takes a
  /// copy of it. Both arguments must outlive the session.
  explicit JagsSession(Study &study, Warnings &warnings);
  ~JagsSession();

  /// False for a relation or a subset of a variable that is named like a command, and for `load`
  /// with anything but a module of JAGS.
  [[nodiscard]] static bool isCommand(std::string_view line);
  /// The words that commands start with, in order.
  [[nodiscard]] static std::span<const std::string_view> keywords();

  /// Prints to standard output, and stops early if interrupted(). Throws InputError, and then the
  /// command has changed nothing.
  void execute(const Source &line);
  [[nodiscard]] bool hasExited() const;
  /// The draws of the trace monitors, each with all the chains.
  [[nodiscard]] std::vector<runtime::Series> traces() const;

private:
  std::unique_ptr<script::Workspace> workspace;
};

} // namespace lacewing
