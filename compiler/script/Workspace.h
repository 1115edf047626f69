#pragma once
#include "compiler/script/Traces.h"

namespace lacewing::script {

/// All that the commands of a script act on.
struct Workspace {
  Workspace(Study &shared, Warnings &raised);

  /// Prints a line at once, since clients poll the output, and adds it to the log.
  void say(std::string_view line);
  /// The same without the log.
  void show(std::string_view line);
  /// Says a verdict, unless it repeats the last.
  void pronounce(const Verdict &verdict);
  /// Throws InputError if there is none.
  [[nodiscard]] CompiledModel &compiled();

  Study &study;
  Warnings &warnings;
  std::unique_ptr<CompiledModel> model;
  /// For the next model.
  Seed seed;
  int threads;
  std::vector<std::string> modules{"basemod", "bugs"};
  bool adapting = true;
  /// The settings of BUGS.
  Window window;
  std::int64_t thinOfUpdates = 1;

  std::string log;
  std::string lastVerdict;
  /// No verdict so far was against a result.
  bool trusted = true;
  bool exited = false;
  /// Of scripts that run each other.
  int depth = 0;
};

} // namespace lacewing::script
