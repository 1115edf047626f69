#pragma once
#include "compiler/script/Command.h"

#include <vector>

namespace lacewing::script {

inline constexpr std::int64_t kMostChains = 1024;

/// The commands of a JAGS, OpenBUGS or WinBUGS script, up to any that ends it. Reads no file and
/// runs nothing. Throws InputError at the first fault.
[[nodiscard]] std::vector<Command> parseScript(const Source &script);

/// Whether `line` starts as a command of JAGS does, and not as a relation or an expression.
[[nodiscard]] bool startsJagsCommand(std::string_view line);

} // namespace lacewing::script
