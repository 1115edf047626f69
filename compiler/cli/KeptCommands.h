#pragma once
#include "compiler/cli/Invocation.h"
#include "compiler/driver/Console.h"

/// The commands that read kept fits. They throw InputError on bad input.
namespace lacewing {

ExitStatus summaryCommand(Invocation &invocation, Warnings &warnings);
ExitStatus compareCommand(Invocation &invocation, Warnings &warnings);
ExitStatus exportCommand(Invocation &invocation, Warnings &warnings);

} // namespace lacewing
