#include "compiler/ir/Algebra.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <unordered_set>

namespace lacewing::ir {
namespace {

using Simplified = std::optional<Expr>;

bool isAffine(const Expr &a) {
  return a->column ? a->column->layout == Column::Layout::Affine : a->range.whole;
}

Expr fold(Op op, const std::vector<Expr> &operands, const Range &range) {
  const auto evaluate = info(op).evaluate;
  const Expr &a = operands[0];
  const Expr &b = operands[std::min<std::size_t>(1, operands.size() - 1)];
  const Expr &c = operands.back();
  const auto valueAt = [&](std::int64_t k) { return evaluate(a.at(k), b.at(k), c.at(k)); };
  const auto varying = std::ranges::find_if(operands, [](const Expr &e) { return !e->uniform; });
  if (varying == operands.end())
    return valueAt(0);
  const std::int64_t count = (*varying)->column->size;
  assert(std::ranges::all_of(
      operands, [&](const Expr &e) { return e->uniform || e->column->size == count; }));
  // Index arithmetic on a counter needs no table.
  const bool linear =
      op == Op::Add || op == Op::Sub || (op == Op::Mul && (a->uniform || b->uniform));
  if (linear && isAffine(a) && isAffine(b) && std::max(-range.lower, range.upper) < 0x1p31)
    return sequence(count, valueAt(0), valueAt(1) - valueAt(0));
  return tabulate(count, valueAt);
}

bool nonnegative(const Expr &a) { return a->range.lower >= 0; }

Simplified simplifyComplement(const Expr &p) {
  if (p.is(Op::Logistic) || p.is(Op::NormalCdf))
    return make(p->op, {-p[0]});
  if (p.is(Op::Sub) && p[0].is(1))
    return p[1];
  if (p.is(Op::Exp))
    return -make(Op::Expm1, {p[0]});
  if (p.is(Op::Neg) && p[0].is(Op::Expm1))
    return exp(p[0][0]);
  return {};
}

Simplified simplifyProduct(const Expr &a, const Expr &b) {
  if (a.is(0) || b.is(0))
    return 0.0;
  if (a.is(1) || b.is(1))
    return a.is(1) ? b : a;
  if (a.is(-1))
    return -b;
  if (b.isData() && !a.isData())
    return b * a; // the known factor goes first, where the next rule finds it
  if (a.isData() && b.is(Op::Mul) && b[0].isData() && (a->uniform == b[0]->uniform || a->uniform))
    return (a * b[0]) * b[1];
  if (a.is(Op::Constant) && b.is(Op::Neg))
    return (-a) * b[0];
  if (a == b)
    return square(a);
  if (a.is(Op::Exp) && b.is(Op::Exp) && a->range.finite && b->range.finite)
    return exp(a[0] + b[0]);
  return {};
}

/// The logistic function, as users spell it out: 1 / (1 + exp(-x)) or exp(x) / (1 + exp(x)).
Simplified simplifyOdds(const Expr &a, const Expr &b) {
  if (!b.is(Op::Add) || !(b[0].is(1) || b[1].is(1)))
    return {};
  const Expr &odds = b[b[0].is(1) ? 1 : 0];
  if (!odds.is(Op::Exp) || !(a.is(1) || a == odds))
    return {};
  return make(Op::Logistic, {a.is(1) ? -odds[0] : odds[0]});
}

Simplified simplifyPower(const Expr &base, const Expr &exponent) {
  if (exponent.is(0) || exponent.is(1))
    return exponent.is(0) ? 1.0 : base;
  if (exponent.is(2))
    return square(base);
  if (exponent.is(3))
    return square(base) * base;
  if (exponent.is(0.5))
    return sqrt(base);
  if (exponent.is(-1) || exponent.is(-2) || exponent.is(-0.5))
    return 1.0 / make(Op::Pow, {base, -exponent});
  // A whole power may be an index or be compared, so it stays exact.
  if (nonnegative(base) && !exponent->range.whole && !(base.isData() && exponent.isData()))
    return exp(exponent * log(base));
  return {};
}

/// Whether the logarithm of `a` splits into at most `allowed` parts. Products that share their
/// factors have exponentially many.
bool splitsIntoFew(const Expr &a, int &allowed) {
  if (--allowed < 0)
    return false;
  if (a.is(Op::Mul) || a.is(Op::Div))
    return splitsIntoFew(a[0], allowed) && splitsIntoFew(a[1], allowed);
  const bool power = a.is(Op::Square) || a.is(Op::Sqrt) || a.is(Op::Pow) || a.is(Op::Abs);
  return !power || splitsIntoFew(a[0], allowed);
}

Simplified simplifyLog(const Expr &a) {
  switch (a->op) {
  case Op::Exp:
    return a[0];
  case Op::Logistic:
    return -make(Op::Softplus, {-a[0]});
  case Op::NormalCdf:
    return make(Op::LogNormalCdf, {a[0]});
  case Op::Neg:
    return a[0].is(Op::Expm1) ? Simplified(make(Op::Log1mExp, {a[0][0]})) : std::nullopt;
  case Op::Square:
    return 2.0 * log(abs(a[0]));
  case Op::Sqrt:
    return 0.5 * log(a[0]);
  case Op::Pow:
    return nonnegative(a[0]) ? Simplified(a[1] * log(a[0])) : std::nullopt;
  case Op::Mul:
  case Op::Div:
    if (int allowed = 5000;
        !nonnegative(a[0]) || !nonnegative(a[1]) || !a->range.finite || !splitsIntoFew(a, allowed))
      return {};
    return a.is(Op::Mul) ? log(a[0]) + log(a[1]) : log(a[0]) - log(a[1]);
  default:
    return {};
  }
}

Simplified simplify(Op op, const std::vector<Expr> &operands) {
  const Expr &a = operands[0];
  const Expr &b = operands[std::min<std::size_t>(1, operands.size() - 1)];
  const auto when = [](bool holds, const Expr &result) {
    return holds ? Simplified(result) : std::nullopt;
  };
  switch (op) {
  case Op::Add:
    if (a.is(0) || b.is(0))
      return a.is(0) ? b : a;
    return b.is(Op::Neg) ? Simplified(a - b[0]) : std::nullopt;
  case Op::Sub:
    if (b.is(0) || a.is(0))
      return b.is(0) ? a : -b;
    if (a == b && a->range.finite)
      return 0.0;
    return a.is(1) ? simplifyComplement(b) : std::nullopt;
  case Op::Mul:
    return simplifyProduct(a, b);
  case Op::Div:
    if (a.is(1) && b.is(Op::Div) && b[0].is(1))
      return b[1];
    return b.is(1) || (a.is(0) && b->range.nonzero()) ? a : simplifyOdds(a, b);
  case Op::Neg:
    return a.is(Op::Neg) ? Simplified(a[0]) : std::nullopt;
  case Op::Square:
    return a.is(Op::Sqrt) && nonnegative(a[0]) ? Simplified(a[0]) : std::nullopt;
  case Op::Sqrt:
    return a.is(Op::Square) ? Simplified(abs(a[0])) : std::nullopt;
  case Op::Pow:
    return simplifyPower(a, b);
  case Op::Abs:
    return a.is(Op::Neg) ? Simplified(abs(a[0])) : when(nonnegative(a), a);
  case Op::Floor:
  case Op::Trunc:
    return when(a->range.whole, a);
  case Op::Min:
  case Op::Max:
    if (a == b || (a->range.finite && b->range.finite && a->range.upper <= b->range.lower))
      return op == Op::Min ? a : b;
    return when(a->range.finite && b->range.finite && b->range.upper <= a->range.lower,
                op == Op::Min ? b : a);
  case Op::Subscript:
    if (a->range.whole && a->range.finite && a->range.lower >= 1 &&
        a->range.upper <= b->range.lower)
      return a - 1.0;
    return {};
  case Op::Equal:
    return when(a == b && a->range.finite, 1.0);
  case Op::And:
    if (a->range.nonzero() && b->range.binary())
      return b;
    return when((a == b || b->range.nonzero()) && a->range.binary(), a);
  case Op::Select:
    if (a->range.nonzero() || a.is(0) || b == operands[2])
      return a.is(0) ? operands[2] : b;
    return {};
  case Op::Log:
    return simplifyLog(a);
  default:
    return {};
  }
}

} // namespace

Expr make(Op op, std::vector<Expr> operands) {
  assert(std::ssize(operands) == info(op).arity);
  std::array<Range, 3> ranges;
  std::ranges::transform(operands, ranges.begin(), [](const Expr &e) { return e->range; });
  const Range range = rangeOf(op, std::span(ranges).first(operands.size()));
  if (std::ranges::all_of(operands, [](const Expr &e) { return e.is(Op::Constant); }))
    return fold(op, operands, range);
  if (isLogical(op) && range.lower == range.upper)
    return range.lower;
  const bool known = std::ranges::all_of(operands, &Expr::isData);
  // On known values, the rules for products and powers would only add passes.
  if (!known || (op != Op::Pow && op != Op::Mul) || operands[0].is(1) || operands[1].is(1))
    if (Simplified simpler = simplify(op, operands))
      return *simpler;
  if (known)
    return fold(op, operands, range);
  return Expr::intern({.op = op, .operands = std::move(operands), .range = range});
}

Expr logMassBetween(const Expr &belowA, const Expr &aboveA, const Expr &belowB,
                    const Expr &aboveB) {
  const auto logDifference = [](const Expr &larger, const Expr &smaller) {
    return larger + make(Op::Log1mExp, {smaller - larger});
  };
  // Either difference is right, but rounding spoils the one between two values near 1. Both tails
  // keep their relative precision as logs until one underflows.
  return max(logDifference(belowB, belowA), logDifference(aboveA, aboveB));
}

std::vector<Expr> conjuncts(const Expr &condition) {
  std::vector<Expr> parts;
  std::unordered_set<Expr, ExprHash> seen{1.0};
  for (std::vector<Expr> pending{condition}; !pending.empty();) {
    const Expr next = std::move(pending.back());
    pending.pop_back();
    if (!seen.insert(next).second)
      continue;
    if (next.is(Op::And))
      pending.insert(pending.end(), {next[1], next[0]});
    else
      parts.push_back(next);
  }
  return parts;
}

} // namespace lacewing::ir
