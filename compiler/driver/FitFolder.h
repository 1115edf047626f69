#pragma once
#include "compiler/driver/Fit.h"

#include <filesystem>

namespace lacewing {

/// Makes `folder` ready for a fit, before time is spent on one. Throws InputError if it holds an
/// earlier fit, unless `overwrite`. Other files in it are never touched.
void prepareFolder(const std::filesystem::path &folder, bool overwrite);

/// Writes run.json, summary.csv and the chains. An earlier fit is replaced only once all are
/// written.
void writeFit(const std::filesystem::path &folder, const Fit &fit, std::uint64_t seed);

[[nodiscard]] std::string_view version();

} // namespace lacewing
