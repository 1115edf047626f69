#pragma once
#include "compiler/cli/Invocation.h"

namespace lacewing {

/// The `lacewing` program, given at least one argument. Returns its exit status.
int runCommandLine(std::vector<std::string> arguments);

/// Throws InputError on bad usage.
[[nodiscard]] Invocation parseArguments(std::vector<std::string> arguments);

} // namespace lacewing
