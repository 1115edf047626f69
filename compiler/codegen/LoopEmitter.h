#pragma once
#include "compiler/codegen/Arithmetic.h"
#include "compiler/ir/Loop.h"

namespace lacewing {

struct VectorUnit {
  /// Doubles in a register, and in the vectors that loops use.
  int native = 2;
  int lanes = 2;
};

/// Adds to `module` a function of type Kernel::Native that runs `loop`.
///
/// What is the same at all instances is computed once, and sums into one cell stay in registers. A
/// vector loop has no separate tail: its last pass overlaps the one before, with the repeated lanes
/// masked out of every sum. So every lane always computes a real instance, and no access overruns.
///
/// Returns the columns that the code reads, which must outlive it.
[[nodiscard]] std::vector<ir::Expr> emitLoop(llvm::Module &module, const std::string &name,
                                             const ir::Loop &loop, VectorUnit unit,
                                             Externals &externals);

} // namespace lacewing
