#pragma once
#include "compiler/syntax/Ast.h"

#include <set>

namespace lacewing::ir {

/// One relation with the loops around it, outermost first. A link function on the left has become
/// its inverse on the right.
struct Relation : ast::Relation {
  std::vector<const ast::Loop *> loops;
  /// It serves another relation, and is of no interest itself.
  bool hidden = false;

  /// The variables on which its loop limits and left indices depend.
  [[nodiscard]] std::set<std::string> shapeNames() const;
  /// The variables on its right side.
  [[nodiscard]] std::set<std::string> valueNames() const;
};

/// `D(x, t)` or `F(x)`, by which WinBUGS defines a function for a solver.
[[nodiscard]] bool isFunctional(const ast::Expr &expr);

/// The relations of a block, which must outlive them.
[[nodiscard]] std::vector<Relation> flatten(const std::vector<ast::Statement> &statements);

/// Calls `visit` on `expr` and on everything inside it.
template <class Visit>
void forEachExpr(const ast::Expr &expr, Visit &&visit) {
  visit(expr);
  for (const ast::Expr &operand : expr.operands)
    forEachExpr(operand, visit);
}

} // namespace lacewing::ir
