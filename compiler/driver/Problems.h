#pragma once
#include "compiler/syntax/Diagnostic.h"

namespace lacewing::problem {

inline constexpr Problem kBadMonitor{"bad-monitor", "cannot monitor `{}`: {}"};
inline constexpr Problem kUnusedData{"unused-data", "the model does not use {}"};
inline constexpr Problem kUndirected{"undirected",
                                     "`{}` and its parents define each other; as in WinBUGS, each "
                                     "distribution is taken as conditional on the others"};
inline constexpr Problem kWideIndex{
    "wide-index",
    "an unknown index here may run from {} to {}; outside 1 to {} it is taken to be impossible"};
inline constexpr Problem kIgnoredInit{"ignored-init", "the starting value for `{}` is ignored: {}"};
inline constexpr Problem kBadInit{"bad-init", "the starting value for `{}` {}"};
inline constexpr Problem kNoStart{
    "no-start", "no starting values were found at which `{}` is possible under `{}`"};
inline constexpr Problem kOutputExists{"output-exists", "`{}` already holds a fit"};
inline constexpr Problem kFolderBusy{"folder-busy", "another lacewing is writing to `{}`"};
inline constexpr Problem kFailedWrite{"failed-write", "{}"};

inline constexpr Problem kNoFit{"no-fit", "`{}` holds no fit"};
inline constexpr Problem kDamagedFit{"damaged-fit", "cannot read `{}`: {}"};
inline constexpr Problem kInputChanged{"input-changed", "`{}`, which the fit was made from, {}"};

} // namespace lacewing::problem
