#pragma once
#include "compiler/driver/Fitter.h"

/// The whole state of a run in one file. It serves only the build of lacewing, the type of
/// processor and the recipe that made it, and a checksum guards it.
namespace lacewing {

/// Replaces `path` in one step. With `flush`, it waits until the file would outlast a power cut.
/// Throws std::system_error.
void saveCheckpoint(const std::filesystem::path &path, Fitter &fitter, const Recipe &recipe,
                    bool flush);

enum class Checkpoint { Loaded, Absent, OfAnotherFit, Foreign, Damaged };
/// Touches `fitter` only if it gives Loaded. `recipe` may have gained extensions since.
[[nodiscard]] Checkpoint loadCheckpoint(const std::filesystem::path &path, Fitter &fitter,
                                        const Recipe &recipe);

} // namespace lacewing
