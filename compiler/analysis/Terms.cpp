#include "compiler/analysis/Terms.h"

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;

void add(Terms &terms, const Term &term) {
  const auto same = std::ranges::find(terms, term.statistic, &Term::statistic);
  if (same == terms.end()) {
    if (!term.coefficient.is(0))
      terms.push_back(term);
    return;
  }
  same->coefficient = same->coefficient + term.coefficient;
  if (same->coefficient.is(0))
    terms.erase(same);
}

template <class Change>
void addAll(Terms &terms, const Terms &more, Change change) {
  for (const Term &term : more)
    add(terms, {change(term.coefficient), term.statistic});
}

} // namespace

const Terms &TermCollector::operator()(const Expr &expr) {
  if (const auto found = known.find(expr); found != known.end())
    return found->second;
  Terms terms = collect(expr);
  return known[expr] = std::move(terms);
}

std::optional<Terms> TermCollector::multiply(const Expr &a, const Expr &b) {
  constexpr std::size_t kMostProducts = 16;
  const Terms &left = (*this)(a);
  const Terms &right = (*this)(b);
  if (involves(a) && involves(b) && left.size() * right.size() > (expand ? kMostProducts : 1))
    return std::nullopt;
  // (n - y) log 0 is zero at n = y, but not once it is multiplied out.
  const auto isInfinite = [](const Expr &e) { return e.isData() && !e->range.finite; };
  if ((isInfinite(a) && right.size() > 1) || (isInfinite(b) && left.size() > 1))
    return std::nullopt;
  Terms terms;
  for (const auto &[c, s] : left)
    for (const auto &[d, t] : right)
      add(terms, {c * d, s->hash < t->hash ? s * t : t * s});
  return terms;
}

Terms TermCollector::choose(const Expr &condition, const Expr &yes, const Expr &no) {
  Terms terms;
  addAll(terms, (*this)(yes), [&](const Expr &c) { return select(condition, c, 0.0); });
  addAll(terms, (*this)(no), [&](const Expr &c) { return select(condition, 0.0, c); });
  return terms;
}

Terms TermCollector::collect(const Expr &expr) {
  if (!involves(expr))
    return {{expr, 1.0}};
  Terms atom{{1.0, expr}};
  if (keepWhole && keepWhole(expr))
    return atom;
  const auto isFreeChoice = [&](const Expr &e) {
    return expand && e.is(Op::Select) && !involves(e[0]);
  };
  Terms terms;
  switch (expr->op) {
  case Op::Add:
  case Op::Sub:
    terms = (*this)(expr[0]);
    addAll(terms, (*this)(expr[1]), [&](const Expr &c) { return expr.is(Op::Add) ? c : -c; });
    return terms;
  case Op::Neg:
    addAll(terms, (*this)(expr[0]), std::negate());
    return terms;
  case Op::Mul:
  case Op::Square:
    return multiply(expr[0], expr->operands.back()).value_or(atom);
  case Op::Div:
    if (involves(expr[1]))
      return atom;
    addAll(terms, (*this)(expr[0]), [&](const Expr &c) { return c / expr[1]; });
    return terms;
  case Op::Select:
    return isFreeChoice(expr) ? choose(expr[0], expr[1], expr[2]) : atom;
  case Op::Log:
    return isFreeChoice(expr[0]) ? choose(expr[0][0], log(expr[0][1]), log(expr[0][2])) : atom;
  default:
    return atom;
  }
}

Terms termsInUnknowns(const Expr &expr) {
  return TermCollector([](const Expr &e) { return !e.isData(); },
                       TermCollector::Products::Keep)(expr);
}

std::optional<std::vector<std::int32_t>> mergeAlike(Terms &terms, std::vector<Expr> keys,
                                                    std::int64_t count) {
  std::ranges::transform(terms, std::back_inserter(keys), &Term::statistic);
  std::optional<Grouping> groups = groupBy(nodesOf(keys, Op::Column), count, count / 2);
  if (!groups)
    return std::nullopt;
  Rewriter gather = gathering(groups->firsts);
  for (Term &term : terms) {
    std::vector<double> sums(groups->firsts.size());
    for (std::int64_t k = 0; k < count; ++k)
      sums[groups->groupOf[k]] += term.coefficient.at(k);
    term = {column(sums), gather(term.statistic)};
  }
  return std::move(groups->firsts);
}

Expr sumOf(const Terms &terms) {
  Expr sum;
  for (const Term &term : terms)
    sum = sum + term.coefficient * term.statistic;
  return sum;
}

} // namespace lacewing
