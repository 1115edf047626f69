#pragma once
#include "compiler/cli/Invocation.h"
#include "compiler/driver/Console.h"

/// The commands that read a model. Each prints its results and adds to `warnings`, and throws
/// InputError on bad input.
namespace lacewing {

ExitStatus runCommand(Invocation &invocation, Warnings &warnings);
ExitStatus resumeCommand(Invocation &invocation, Warnings &warnings);
ExitStatus checkCommand(Invocation &invocation, Warnings &warnings);
ExitStatus explainCommand(Invocation &invocation, Warnings &warnings);

/// Reads the files that `invocation` names, its inits too, and sets `recipe`.
[[nodiscard]] Study readInputs(Invocation &invocation, Recipe &recipe, Warnings &warnings);
/// Prints a note on each, and returns them.
Fit::Codings showCodings(const ir::Program &program, const Dataset &data);
/// What `explain` prints.
[[nodiscard]] std::string explainStudy(const Study &study, const Invocation &invocation,
                                       Warnings &warnings);
/// Prints its notes, summaries and verdict.
void printFit(const Fit &fit);

} // namespace lacewing
