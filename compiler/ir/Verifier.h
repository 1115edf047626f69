#pragma once
#include "compiler/ir/Program.h"

namespace lacewing::ir {

/// Throws std::logic_error unless the program is well formed: plates are fully bound, columns have
/// their plate's length, accesses stay inside memory, and no cell is computed twice. Generated code
/// relies on all of these.
void verify(const Program &program);

} // namespace lacewing::ir
