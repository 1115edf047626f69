#pragma once
#include "compiler/bind/PlateBuilder.h"

/// Operations on whole arrays, lowered to scalar plates over temporary arrays. Each is computed
/// once for each value of the loop counters that it uses, so `mean(x[])` inside a loop is not
/// repeated.
namespace lacewing::bind {

/// Combines `operand` with `op` (Add, Mul, Min or Max) along its first `axes` axes.
///
/// A short reduction is unrolled. A long one is a tree of partial results, so that changing one
/// term costs a logarithm of the length, and no error builds up as it would in a running total.
[[nodiscard]] Tensor reduce(PlateBuilder &builder, ir::Op op, const Tensor &operand,
                            std::size_t axes);
[[nodiscard]] inline Expr reduceAll(PlateBuilder &builder, ir::Op op, const Tensor &operand) {
  return reduce(builder, op, operand, operand.rank()).scalar();
}

/// `tensor`, from memory if its elements are too costly to compute at each use.
[[nodiscard]] Tensor computeOnce(PlateBuilder &builder, const Tensor &tensor);

/// A tensor whose elements are lowered over a domain with an instance for each, for a rule that
/// makes plates of its own.
[[nodiscard]] Tensor computeEach(PlateBuilder &builder, const std::vector<Expr> &extents,
                                 const std::function<Expr(PlateBuilder &, Tensor::Position)> &rule);

/// The operands must have the ranks that the intrinsic asks for. `range` is that of the call.
[[nodiscard]] Tensor callIntrinsic(PlateBuilder &builder, const runtime::Intrinsic &intrinsic,
                                   const std::vector<Tensor> &operands, const SourceRange &range);

} // namespace lacewing::bind
