#pragma once
#include "compiler/cli/Invocation.h"
#include "compiler/driver/Console.h"

namespace lacewing {

/// Throws InputError on bad input.
ExitStatus reportCommand(Invocation &invocation, Warnings &warnings);

} // namespace lacewing
