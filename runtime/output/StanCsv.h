#pragma once
#include <filesystem>
#include <span>
#include <vector>

namespace lacewing::runtime {

/// BUGS names as Stan would write them: `tau.nu[1,2]` becomes `tau_nu.1.2`. Variables whose names
/// would then clash get a number.
[[nodiscard]] std::vector<std::string> stanNames(std::span<const std::string> names);

/// One chain, from 0, as CmdStan writes it. Throws std::system_error.
void writeStanCsv(const std::filesystem::path &path, std::size_t chain,
                  std::span<const std::string> names,
                  std::span<const std::span<const double>> columns);

} // namespace lacewing::runtime
