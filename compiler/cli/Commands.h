#pragma once
#include "compiler/cli/Invocation.h"
#include "compiler/driver/Console.h"

/// The commands that read a model. Each prints its results and adds to `warnings`, and throws
/// InputError on bad input.
namespace lacewing {

ExitStatus runCommand(Invocation &invocation, Warnings &warnings);
ExitStatus checkCommand(Invocation &invocation, Warnings &warnings);
ExitStatus explainCommand(Invocation &invocation, Warnings &warnings);

/// What `explain` prints.
[[nodiscard]] std::string explainStudy(const Study &study, const Invocation &invocation,
                                       Warnings &warnings);
/// Prints its notes, summaries and verdict.
void printFit(const Fit &fit);

} // namespace lacewing
