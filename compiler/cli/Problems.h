#pragma once
#include "compiler/syntax/Diagnostic.h"

namespace lacewing::problem {

inline constexpr Problem kBadOptions{"bad-options", "{}"};
inline constexpr Problem kCannotExtend{"cannot-extend", "the fit in `{}` cannot be extended: {}"};
inline constexpr Problem kExportExists{"export-exists", "`{}` is there already"};
inline constexpr Problem kNotAReport{"not-a-report", "`{}` is there already, and is not a report"};
inline constexpr Problem kUnrelatedFits{"unrelated-fits",
                                        "`{}` and `{}` cannot share a report: {}"};

} // namespace lacewing::problem
