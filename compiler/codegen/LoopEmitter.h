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
/// A short plate is one vector loop, whose last pass overlaps the one before, with the repeated
/// lanes masked out of every sum; so every lane computes a real instance, and no access overruns. A
/// long plate runs a tile at a time through several short loops, and its last few instances as
/// scalars.
///
/// Returns the columns that the code reads, which must outlive it.
[[nodiscard]] std::vector<ir::Expr> emitLoop(llvm::Module &module, const std::string &name,
                                             const ir::Loop &loop, VectorUnit unit,
                                             Externals &externals);

} // namespace lacewing
