#pragma once
#include "compiler/codegen/Arithmetic.h"
#include "compiler/codegen/RowOrder.h"

namespace lacewing {

/// Emits the values of expressions, and effects on memory, at the instances that a loop has
/// reached. What is the same at all instances is computed once, as a scalar, in the function's
/// first block.
class Evaluator {
public:
  /// Where a loop is in its body.
  struct Position {
    int lanes = 1;
    /// That of the first lane.
    llvm::Value *instance = nullptr;
    /// The place in the caller's list, or in the tile.
    llvm::Value *offset = nullptr;
    /// All bits set in each lane that counts. Null if all do.
    llvm::Value *live = nullptr;
  };

  Evaluator(llvm::Function &kernel, llvm::IRBuilder<> &emitter, Arithmetic &operations,
            StrideFinder strides)
      : strideOf(std::move(strides)), function(kernel), builder(emitter), arithmetic(operations) {}

  /// Forgets all values but the uniform ones.
  void moveTo(const Position &next);

  /// As a number, in every lane.
  [[nodiscard]] llvm::Value *vector(const ir::Expr &expr) {
    return arithmetic.number(spread(expr));
  }
  [[nodiscard]] llvm::Value *scalar(const ir::Expr &uniform) {
    return arithmetic.number(value(uniform));
  }
  /// Zero in the lanes that do not count.
  [[nodiscard]] llvm::Value *masked(const ir::Expr &expr);

  void apply(const ir::Effect &effect);
  /// Applies an effect on one cell with the given scalar.
  void applyOnce(const ir::Effect &effect, llvm::Value *update) {
    write(effect, cellOf(effect.place, 0), update);
  }
  /// Stores `expr` in `buffer`, from which it is read until forgetBuffers().
  void keep(const ir::Expr &expr, llvm::Value *buffer);
  void forgetBuffers() { buffers.clear(); }

  [[nodiscard]] llvm::Value *constant(double number, int lanes);
  [[nodiscard]] llvm::Value *loadAt(llvm::Type *type, llvm::Value *base, llvm::Value *index,
                                    int lanes);

  /// The columns that the code reads.
  std::vector<ir::Expr> columns;
  const StrideFinder strideOf;

private:
  llvm::Value *value(const ir::Expr &expr);
  llvm::Value *spread(const ir::Expr &expr);
  llvm::Value *emitColumn(const ir::Expr &expr);
  llvm::Value *emitLoad(const ir::Expr &access);
  /// The cell that `access` reads in one lane.
  llvm::Value *cellOf(const ir::Expr &access, int lane);
  [[nodiscard]] bool isOneAccess(const ir::Expr &access) const;
  void write(const ir::Effect &effect, llvm::Value *cell, llvm::Value *update);
  void storeAt(llvm::Value *base, llvm::Value *index, llvm::Value *update);
  llvm::Value *pointerTo(const void *data);
  llvm::Value *plus(llvm::Value *index, std::int64_t offset);
  llvm::Value *inLane(llvm::Value *vector, int lane);

  llvm::Function &function;
  llvm::IRBuilder<> &builder;
  Arithmetic &arithmetic;
  Position position;
  ir::ExprMap<llvm::Value *> uniforms;
  ir::ExprMap<llvm::Value *> buffers;
  /// At this position.
  ir::ExprMap<llvm::Value *> values;
  ir::ExprMap<llvm::Value *> maskedValues;
  ir::ExprMap<std::map<int, llvm::Value *>> cells;
};

} // namespace lacewing
