#pragma once
#include "compiler/ir/Traverse.h"

namespace lacewing {

/// The derivative of an arithmetic node in one operand. Nothing where the node jumps in that
/// operand, or where no formula is known.
[[nodiscard]] std::optional<ir::Expr> partial(const ir::Expr &node, std::size_t operand);

/// The unknown operands in which a node of `expr` has no partial derivative, stochastic indices
/// among them.
[[nodiscard]] std::vector<ir::Expr> operandsOfJumps(const ir::Expr &expr);

struct Adjoint {
  ir::Expr leaf;
  ir::Expr value;
};

/// Reverse mode, IR to IR: `seed` times the derivative of `expr` in each subexpression that
/// `isLeaf` accepts. Leaves are not looked into, and those with a zero derivative are left out.
[[nodiscard]] std::vector<Adjoint> adjoints(const ir::Expr &expr, const ir::Expr &seed,
                                            const std::function<bool(const ir::Expr &)> &isLeaf);

[[nodiscard]] ir::Expr derivative(const ir::Expr &expr, const ir::Expr &leaf);

} // namespace lacewing
