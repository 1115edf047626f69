#pragma once
#include <filesystem>
#include <span>
#include <vector>

namespace lacewing::runtime {

/// The draws of one scalar, and the iterations at which they were made.
struct CodaTrace {
  std::string name;
  std::int64_t firstIteration = 1;
  std::int64_t thin = 1;
  /// Equally long.
  std::vector<std::span<const double>> chains;
};

/// Writes the index of the CODA format, and a file for each chain. Throws std::system_error.
void writeCoda(const std::filesystem::path &index, std::span<const std::filesystem::path> chains,
               std::span<const CodaTrace> traces, char separator = ' ');

} // namespace lacewing::runtime
