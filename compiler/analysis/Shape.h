#pragma once
#include "compiler/ir/Traverse.h"

namespace lacewing {

/// The shape of expressions as functions of some leaves. What it cannot prove, it denies.
class Shape {
public:
  static constexpr int kNonlinear = 3;
  explicit Shape(std::function<bool(const ir::Expr &)> test) : isLeaf(std::move(test)) {}

  /// As a polynomial.
  int degree(const ir::Expr &expr);
  /// By the rules for composing convex and log-convex functions.
  bool isConcave(const ir::Expr &expr) { return bends(expr, -1); }
  /// In its one leaf, at each instance; the direction may differ between instances.
  bool isMonotone(const ir::Expr &expr);

private:
  int findDegree(const ir::Expr &expr);
  /// Whether `sign` times the expression is convex, and whether that holds of its logarithm.
  bool bends(const ir::Expr &expr, int sign);
  bool bendsTimes(const ir::Expr &factor, const ir::Expr &expr, int sign);
  bool logBends(const ir::Expr &expr, int sign);

  std::function<bool(const ir::Expr &)> isLeaf;
  ir::ExprMap<int> degrees;
};

} // namespace lacewing
