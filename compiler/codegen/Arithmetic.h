#pragma once
#include "compiler/ir/Traverse.h"

#include <llvm/IR/IRBuilder.h>

#include <map>

namespace lacewing {

/// The host functions that generated code calls, by symbol.
using Externals = std::map<std::string, const void *>;

/// Emits the IR's primitives on doubles or vectors of doubles. Truth values stay as `i1` until a
/// number is needed.
class Arithmetic {
public:
  /// Vector functions are called `nativeLanes` at a time. A `hot` loop gets its exponential and
  /// softplus inline.
  Arithmetic(llvm::IRBuilder<> &emitter, int nativeLanes, bool hot, Externals &symbols)
      : builder(emitter), native(nativeLanes), inlineFunctions(hot), externals(symbols) {}

  /// The operands have been emitted, all with the same number of lanes.
  [[nodiscard]] llvm::Value *emit(const ir::Expr &node, std::vector<llvm::Value *> operands);
  [[nodiscard]] llvm::Value *call(ir::Op op, llvm::ArrayRef<llvm::Value *> operands);
  /// The product in which zero wins over infinity and NaN.
  [[nodiscard]] llvm::Value *zeroSafeProduct(llvm::Value *a, llvm::Value *b, bool testA = true,
                                             bool testB = true);

  [[nodiscard]] llvm::Value *number(llvm::Value *value);
  [[nodiscard]] llvm::Value *truth(llvm::Value *value);
  /// `width` lanes of `vector`, from lane `first`.
  [[nodiscard]] llvm::Value *slice(llvm::Value *vector, int first, int width);
  [[nodiscard]] llvm::Value *sumOfLanes(llvm::Value *vector);

private:
  [[nodiscard]] llvm::Value *exponential(llvm::Value *x, const ir::Range &range);
  [[nodiscard]] llvm::Value *logOfOnePlusFraction(llvm::Value *t);
  [[nodiscard]] llvm::Value *polynomial(llvm::Value *x, std::span<const double> coefficients,
                                        double scale);
  [[nodiscard]] llvm::Value *callExternal(const std::string &name, const void *address,
                                          llvm::ArrayRef<llvm::Value *> operands);

  llvm::IRBuilder<> &builder;
  int native;
  bool inlineFunctions;
  Externals &externals;
};

[[nodiscard]] int lanesOf(const llvm::Value *value);

} // namespace lacewing
