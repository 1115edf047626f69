#pragma once
#include "compiler/syntax/Diagnostic.h"

namespace lacewing::problem {

inline constexpr Problem kNotDrawn{"not-drawn", "the fit has no draws of `{}`"};
inline constexpr Problem kNoCriteria{"no-criteria", "there are no predictive criteria, as {}"};
inline constexpr Problem kOtherData{"other-data", "`{}` and `{}` cannot be compared: {}"};

} // namespace lacewing::problem
