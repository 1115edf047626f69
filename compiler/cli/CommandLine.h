#pragma once
#include "compiler/cli/Invocation.h"

namespace lacewing {

/// The `lacewing` program, given a subcommand. Returns its exit status.
int runCommandLine(std::vector<std::string> arguments);

/// Throws InputError on bad usage.
[[nodiscard]] Invocation parseArguments(std::vector<std::string> arguments);

/// "--seed" and the rest.
[[nodiscard]] std::vector<std::string> optionNames(const std::string &subcommand);

} // namespace lacewing
