#pragma once
#include "compiler/driver/Fit.h"

namespace lacewing {

/// Everything that the command line says.
struct Invocation {
  enum class Emit { Plan, Ast, Ir, Llvm, Asm };
  enum class Format { Coda, Stan };

  /// As they were typed, from the subcommand on.
  std::vector<std::string> arguments;
  ModelRequest model;
  FitOptions fit;
  std::optional<std::filesystem::path> out;
  bool overwrite = false;
  std::optional<double> maxSeconds;
  std::optional<double> checkpointSeconds;
  Emit emit = Emit::Plan;
  /// For the commands that read kept fits.
  std::vector<std::filesystem::path> folders;
  Format format = Format::Coda;
  bool logLikelihoods = false;
  std::filesystem::path script;
  std::optional<std::uint64_t> scriptSeed;
};

} // namespace lacewing
