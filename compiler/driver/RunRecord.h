#pragma once
#include "compiler/driver/Fit.h"

/// run.json: all of a fit that is not a table.
namespace lacewing {

[[nodiscard]] std::string_view version();

/// For a fit that is kept in `folder`.
[[nodiscard]] std::string writeRunRecord(const Fit &fit, const std::filesystem::path &folder);

struct RunRecord {
  /// With a list of draws for each chain, but nothing in it.
  Fit fit;
  /// By variable.
  std::map<std::string, std::string> labels;
};
/// Throws InputError.
[[nodiscard]] RunRecord readRunRecord(const Source &source, const std::filesystem::path &folder);

} // namespace lacewing
