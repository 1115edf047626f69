#pragma once
#include "compiler/driver/Fit.h"
#include "compiler/driver/Pipeline.h"

namespace lacewing {

enum class ExitStatus { Fitted = 0, BadInput = 1, BadUsage = 2, Untrusted = 3, Interrupted = 130 };

/// Everything that the command line says.
struct Invocation {
  enum class Emit { Plan, Ast, Ir, Llvm, Asm };

  ModelRequest model;
  FitOptions fit;
  std::vector<std::filesystem::path> inits;
  std::optional<std::filesystem::path> out;
  bool overwrite = false;
  bool criteria = false;
  std::optional<double> maxSeconds;
  Emit emit = Emit::Plan;
};

/// Each prints its results and adds to `warnings`, and throws InputError on bad input.
ExitStatus runCommand(Invocation &invocation, Warnings &warnings);
ExitStatus checkCommand(Invocation &invocation, Warnings &warnings);
ExitStatus explainCommand(Invocation &invocation, Warnings &warnings);

/// Prints the warnings to standard error and forgets them.
void flushWarnings(Warnings &warnings);

} // namespace lacewing
