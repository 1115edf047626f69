#pragma once
#include "compiler/driver/Fit.h"

#include <filesystem>

namespace lacewing {

/// Makes `folder` ready for a fit, before time is spent on one. Throws InputError if it holds an
/// earlier fit, unless `overwrite`. Other files in it are never touched.
void prepareFolder(const std::filesystem::path &folder, bool overwrite);

/// Writes run.json, summary.csv and the chains. An earlier fit is replaced only once all are
/// written.
void writeFit(const std::filesystem::path &folder, const Fit &fit);

/// All but the draws, which may be many. This and readDraws() throw InputError.
[[nodiscard]] Fit readFit(const std::filesystem::path &folder);

/// Fills in the draws of the summaries that `wanted` accepts; the others get none.
void readDraws(const std::filesystem::path &folder, Fit &fit,
               const std::function<bool(std::size_t)> &wanted);

} // namespace lacewing
