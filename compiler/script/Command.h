#pragma once
#include "compiler/syntax/Source.h"

#include <cstdint>
#include <optional>

namespace lacewing::script {

enum class Language { Jags, OpenBugs, WinBugs };

enum class Action {
  ReadModel,
  ClearModel,
  ReadData,
  WriteData,
  ClearData,
  Compile,
  ReadInits,
  WriteParameters,
  WriteStates,
  Initialise,
  Adapt,
  AdaptUntilTuned,
  AdaptRegardless,
  Update,
  ThinUpdates,
  SetMonitor,
  ClearMonitor,
  WriteMonitors,
  WriteCoda,
  WriteSamplers,
  ShowStatistics,
  FirstIteration,
  LastIteration,
  FirstChain,
  LastChain,
  ThinDraws,
  Load,
  Unload,
  ListModules,
  ListFactories,
  SetSeed,
  WriteLog,
  Run,
  ChangeDirectory,
  ShowDirectory,
  ListDirectory,
  Shell,
  Exit,
  /// A plot or a setting that does not change the posterior.
  Nothing,
};

/// One command of any of the languages. What it was not given is empty.
struct Command {
  Action action = Action::Nothing;
  Language language = Language::Jags;
  SourceRange range;
  /// A file, a variable such as `b[1:2,3]`, `*`, a module, or what the shell is to run.
  std::string subject;
  /// Of a monitor or a factory.
  std::string type;
  std::optional<std::string> stem;
  /// A count of iterations or chains, or a seed.
  std::optional<std::int64_t> number;
  std::optional<std::int64_t> chain;
  std::optional<std::int64_t> thin;
};

} // namespace lacewing::script
