#pragma once
#include "compiler/ir/Program.h"

namespace lacewing {

/// Moves each condition that compares a parameter with data into the bounds of its cell, whether it
/// comes from the prior, a truncation or a child. Samplers keep within those bounds.
///
/// Every access then learns the range of what it reads, which settles most remaining conditions
/// (`exp(eta) >= 0`) and lets logarithms split products. Throws InputError if a cell has no value
/// left.
void absorbBounds(ir::Program &program);

} // namespace lacewing
