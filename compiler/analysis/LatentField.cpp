#include "compiler/analysis/LatentField.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <variant>

namespace lacewing {
namespace {

using namespace ir;

/// The degree of expressions as polynomials in some leaves.
class Degree {
public:
  static constexpr int kNonlinear = 3;
  explicit Degree(std::function<bool(const Expr &)> test) : isLeaf(std::move(test)) {}

  int operator()(const Expr &expr) {
    if (const auto found = known.find(expr); found != known.end())
      return found->second;
    const int degree = std::min(compute(expr), kNonlinear);
    return known[expr] = degree;
  }

private:
  int compute(const Expr &expr) {
    int highest = 0;
    for (const Expr &operand : expr->operands)
      highest = std::max(highest, (*this)(operand));
    if (highest == 0)
      return isLeaf(expr) ? 1 : 0;
    switch (expr->op) {
    case Op::Add:
    case Op::Sub:
    case Op::Neg:
      return highest;
    case Op::Mul:
    case Op::Square:
      return (*this)(expr[0]) + (*this)(expr->operands.back());
    case Op::Div:
      return (*this)(expr[1]) == 0 ? highest : kNonlinear;
    case Op::Select:
      return (*this)(expr[0]) == 0 ? highest : kNonlinear;
    default:
      return kNonlinear;
    }
  }

  std::function<bool(const Expr &)> isLeaf;
  ExprMap<int> known;
};

bool isPlaceholder(const Expr &expr) { return expr.is(Op::Load) && expr[0]->range.upper < 0; }

bool isConcave(const Term &term, Degree &degree) {
  const Expr &f = term.statistic;
  const Range &weight = term.coefficient->range;
  if (degree(f) <= 1)
    return true;
  if (f.is(Op::Square) || f.is(Op::Exp) || f.is(Op::Softplus))
    return degree(f[0]) == 1 && weight.upper <= 0;
  // log(1 - exp(-exp(x))), from the complementary log-log link
  const bool cloglog = f.is(Op::Log1mExp) && f[0].is(Op::Neg) && f[0][0].is(Op::Exp);
  return (cloglog || f.is(Op::LogNormalCdf)) && degree(cloglog ? f[0][0][0] : f[0]) == 1 &&
         weight.lower >= 0;
}

/// Replaces each largest affine part of the density by a placeholder, less any scaling and offset,
/// so that `y * eta` and `exp(eta)` share one.
FieldTerm findPredictors(int density, const Expr &value, Degree &degree) {
  FieldTerm term{density};
  TermCollector collect([&](const Expr &e) { return degree(e) > 0; },
                        TermCollector::Products::Expand);
  term.form = Rewriter([&](const Expr &node, Rewriter &) -> std::optional<Expr> {
    if (degree(node) == 0)
      return node;
    const auto involved =
        std::ranges::count_if(node->operands, [&](const Expr &e) { return degree(e) > 0; });
    if (degree(node) > 1 || involved == 1)
      return std::nullopt;
    Terms entries = collect(node);
    std::erase_if(entries, [](const Term &entry) { return entry.statistic.is(1); });
    term.predictors.push_back({node, std::move(entries)});
    return FieldTerm::placeholder(term.predictors.size() - 1);
  })(value);
  return term;
}

} // namespace

std::variant<FieldTerm, std::string_view> findFieldTerm(const Dependence &dependence, int density,
                                                        const UnknownSet &field, FieldKind kind) {
  const Density &plate = dependence.program.densities[density];
  if (dependence.involves({plate.domain, plate.support}, field))
    return "puts a condition on it";
  for (const Expr &access : loadsOf({plate.value})) {
    if (overlap(dependence.sources(access).indirect, field))
      return "reads it through a value that is kept in memory";
    if (access->candidates && dependence.involves({access}, field))
      return "uses it with a stochastic index";
  }
  Degree degree([&](const Expr &node) {
    return node.is(Op::Load) && overlap(dependence.sources(node).direct, field);
  });
  if (degree(plate.value) > 2 && kind == FieldKind::Gaussian)
    return "is not quadratic in it";
  FieldTerm term = findPredictors(density, plate.value, degree);
  if (degree(plate.value) <= 2)
    return term;

  Degree inPredictors(isPlaceholder);
  TermCollector collect([&](const Expr &e) { return inPredictors(e) > 0; },
                        TermCollector::Products::Keep);
  for (const Term &part : collect(term.form)) {
    for (int k = 0; inPredictors(part.statistic) > 1 && k < std::ssize(term.predictors); ++k)
      if (Contains(FieldTerm::placeholder(k))(part.statistic) &&
          std::exchange(term.curved, k).value_or(k) != k)
        return "does not read it through one linear predictor";
    if (!isConcave(part, inPredictors))
      return "is not known to be log-concave in it";
  }
  return term;
}

LatentField findField(const Dependence &dependence, const UnknownSet &candidates, FieldKind kind) {
  const Program &program = dependence.program;
  std::vector<int> order(candidates.begin(), candidates.end());
  std::ranges::stable_sort(order, std::greater(),
                           [&](int unknown) { return program.unknowns[unknown].members.size(); });
  LatentField field;
  std::map<int, FieldTerm> terms;
  for (const int unknown : order) {
    if (!program.isUnbounded(program.unknowns[unknown]) || dependence.isUndirected(unknown)) {
      field.excluded[unknown] = {"its values are restricted"};
      continue;
    }
    field.unknowns.insert(unknown);
    std::map<int, FieldTerm> changed;
    for (const int density : dependence.densitiesOf({unknown})) {
      auto result = findFieldTerm(dependence, density, field.unknowns, kind);
      if (const auto *obstacle = std::get_if<std::string_view>(&result)) {
        field.excluded[unknown] = {
            fmt::format("{} {}", dependence.describe(program.densities[density]), *obstacle)};
        field.unknowns.erase(unknown);
        changed.clear();
        break;
      }
      changed[density] = std::get<FieldTerm>(std::move(result));
    }
    for (auto &[density, term] : changed)
      terms[density] = std::move(term);
  }
  for (auto &[density, term] : terms)
    field.terms.push_back(std::move(term));
  return field;
}

} // namespace lacewing
