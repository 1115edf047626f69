#pragma once
#include "compiler/ir/Program.h"

namespace lacewing {

/// Copies the expressions of computed nodes into the plates that read them, so that an analysis
/// sees a whole term and a kernel makes one pass. A reader is split where its instances read
/// different plates. A node stays in memory if it is recursive, picked by a stochastic index, part
/// of a long reduction, or would make its reader too large or too split.
void inlineComputations(ir::Program &program);

} // namespace lacewing
