#pragma once
#include "compiler/ir/Algebra.h"

namespace lacewing::bind {

using ir::Expr;

/// The value of an expression of the language: a shape and a rule for each element. Nothing is
/// stored until a plate needs it, so slices and elementwise arithmetic cost nothing.
struct Tensor {
  /// From 0, one for each extent.
  using Position = std::span<const Expr>;

  /// Each a constant or, where it is ragged, an axis of the domain. None is the constant 1.
  std::vector<Expr> extents;
  std::function<Expr(Position)> at;
  /// Its elements are known to add up to one.
  bool simplex = false;

  Tensor(const Expr &scalar = 0.0) : at([scalar](Position) { return scalar; }) {}
  /// Drops extents of 1, as the language does.
  Tensor(const std::vector<Expr> &shape, std::function<Expr(Position)> rule);

  [[nodiscard]] std::size_t rank() const { return extents.size(); }
  [[nodiscard]] Expr scalar() const { return at({}); }
  [[nodiscard]] Expr size() const;
  /// The element at a position of any rank: a scalar ignores it, and axes that it lacks are at 0.
  [[nodiscard]] Expr broadcast(Position position) const;
  /// The element at `offset` in storage order.
  [[nodiscard]] Expr flat(Expr offset) const;
  /// The same rule with exactly `rank` extents, of which the added ones are 1.
  [[nodiscard]] Tensor padded(std::size_t rank) const;
};

/// Applies `rule` to the elements of operands that are scalars or have one common shape.
[[nodiscard]] Tensor elementwise(std::vector<Tensor> operands,
                                 std::function<Expr(std::vector<Expr>)> rule);

} // namespace lacewing::bind
