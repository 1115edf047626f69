#pragma once
#include "compiler/ir/Expr.h"

namespace lacewing::ir {

/// Builds `op(operands...)`, simplified: known values are folded, checks that the operands' ranges
/// settle are dropped, and links are fused with the logarithms of densities (`log(exp(x))`,
/// `log(1 - ilogit(x))`). No rule changes where a value is infinite.
[[nodiscard]] Expr make(Op op, std::vector<Expr> operands);

inline Expr operator+(const Expr &a, const Expr &b) { return make(Op::Add, {a, b}); }
inline Expr operator-(const Expr &a, const Expr &b) { return make(Op::Sub, {a, b}); }
inline Expr operator*(const Expr &a, const Expr &b) { return make(Op::Mul, {a, b}); }
inline Expr operator/(const Expr &a, const Expr &b) { return make(Op::Div, {a, b}); }
inline Expr operator-(const Expr &a) { return make(Op::Neg, {a}); }

inline Expr square(const Expr &a) { return make(Op::Square, {a}); }
inline Expr sqrt(const Expr &a) { return make(Op::Sqrt, {a}); }
inline Expr exp(const Expr &a) { return make(Op::Exp, {a}); }
inline Expr log(const Expr &a) { return make(Op::Log, {a}); }
inline Expr abs(const Expr &a) { return make(Op::Abs, {a}); }
inline Expr floor(const Expr &a) { return make(Op::Floor, {a}); }
inline Expr min(const Expr &a, const Expr &b) { return make(Op::Min, {a, b}); }
inline Expr max(const Expr &a, const Expr &b) { return make(Op::Max, {a, b}); }
inline Expr less(const Expr &a, const Expr &b) { return make(Op::Less, {a, b}); }
inline Expr atMost(const Expr &a, const Expr &b) { return make(Op::LessEqual, {a, b}); }
inline Expr equal(const Expr &a, const Expr &b) { return make(Op::Equal, {a, b}); }
inline Expr both(const Expr &a, const Expr &b) { return make(Op::And, {a, b}); }
inline Expr isWhole(const Expr &a) { return a->range.whole ? 1.0 : equal(floor(a), a); }
inline Expr select(const Expr &condition, const Expr &yes, const Expr &no) {
  return make(Op::Select, {condition, yes, no});
}

/// log P(a < X <= b), from the logs of the tails below and above each end.
[[nodiscard]] Expr logMassBetween(const Expr &belowA, const Expr &aboveA, const Expr &belowB,
                                  const Expr &aboveB);

/// The operands of a chain of `&&`.
[[nodiscard]] std::vector<Expr> conjuncts(const Expr &condition);

} // namespace lacewing::ir
