#pragma once
#include "compiler/ir/Program.h"

namespace lacewing::ir {

/// The plates of a program as text. A column is shown by its first values, `{1 2 3 ...}`, and an
/// access by its array and offsets from 1; a subexpression used twice is named `%1`.
[[nodiscard]] std::string print(const Program &program);

} // namespace lacewing::ir
