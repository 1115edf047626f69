#pragma once
#include "compiler/codegen/Evaluator.h"

namespace lacewing {

/// The sum of one statistic over a loop, kept in registers.
///
/// A sum of logarithms may be kept as a product. Logarithms are then taken only when the product
/// nears the ends of the range of doubles, or when a factor is not positive.
class Accumulator {
public:
  /// Call at the head of a loop that is entered from `preheader`.
  Accumulator(llvm::IRBuilder<> &emitter, Arithmetic &operations, Evaluator &values,
              ir::Expr summand, bool asProduct, int lanes, llvm::BasicBlock *preheader);

  /// Call in the body, once.
  void add(llvm::Value *live);
  void closeLoop(llvm::BasicBlock *latch) const;
  /// Call after the loop.
  [[nodiscard]] llvm::Value *total();

  ir::Expr statistic;

private:
  void multiplyIn(llvm::Value *live);
  /// Adds each register's worth of `vector` to `start`.
  [[nodiscard]] llvm::Value *addParts(llvm::Value *start, llvm::Value *vector) const;

  llvm::IRBuilder<> &builder;
  Arithmetic &arithmetic;
  Evaluator &evaluator;
  int width;
  llvm::PHINode *sum = nullptr;
  llvm::PHINode *product = nullptr;
  llvm::Value *nextSum = nullptr;
  llvm::Value *nextProduct = nullptr;
  llvm::Value *result = nullptr;
};

} // namespace lacewing
