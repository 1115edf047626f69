#pragma once
#include "compiler/driver/Console.h"

#include <filesystem>

/// The two programs that run scripts.
namespace lacewing::script {

/// `lacewing script`. Throws InputError.
[[nodiscard]] ExitStatus runScript(const std::filesystem::path &path,
                                   std::optional<std::uint64_t> seed, int threads,
                                   Warnings &warnings);

/// `lacewing-jags`, which has the greeting and the exit statuses of `jags`. With no argument it
/// reads standard input, and carries on after errors.
[[nodiscard]] int standInForJags(std::span<const std::string> arguments);

} // namespace lacewing::script
