#pragma once
#include "compiler/syntax/Diagnostic.h"

namespace lacewing::problem {

inline constexpr Problem kBadTarget{"bad-target", "`{}` cannot stand on the left of `{}`"};

} // namespace lacewing::problem
