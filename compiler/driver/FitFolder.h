#pragma once
#include "compiler/driver/Fit.h"

#include <filesystem>

namespace lacewing {

/// Makes `folder` ready for a fit, before time is spent on one. Throws InputError if it holds an
/// earlier fit, unless `overwrite`. Other files in it are never touched.
void prepareFolder(const std::filesystem::path &folder, bool overwrite);

/// Writes run.json, summary.csv and the chains. An earlier fit is replaced only once all are
/// written. Throws InputError if another lacewing is writing there.
void writeFit(const std::filesystem::path &folder, const Fit &fit);
/// The tables other than the chains. `pathFor` gives the place for a file of that name.
void writeSummaryTables(const Fit &fit,
                        const std::function<std::filesystem::path(const std::string &)> &pathFor);

/// That of a fit whose status is Running.
[[nodiscard]] Verdict unfinishedVerdict();

/// The record of the run that `resume` goes on with, without its tables. Throws InputError.
[[nodiscard]] Fit readLatestRun(const std::filesystem::path &folder);

/// All but the draws, which may be many. A fit that is unfinished is summarised from the whole rows
/// that its chains have. This and readDraws() throw InputError.
[[nodiscard]] Fit readFit(const std::filesystem::path &folder);

/// Fills in the draws of the summaries that `wanted` accepts; the others get none.
void readDraws(const std::filesystem::path &folder, Fit &fit,
               const std::function<bool(std::size_t)> &wanted);

} // namespace lacewing
