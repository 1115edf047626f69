#include "compiler/bind/Dialect.h"

#include "compiler/bind/Problems.h"
#include "compiler/ir/Model.h"

#include <algorithm>

namespace lacewing {
namespace {

using Kind = ast::Expr::Kind;

bool isRange(const ast::Expr &expr) {
  return expr.kind == Kind::Operator && expr.name == ":" && !expr.parenthesised;
}

/// Which dialects the constructs seen so far belong to.
struct Evidence {
  bool bugs = false;
  bool nimble = false;
  bool notBugs = false;

  void operator()(const ast::Expr &expr) {
    static const std::set<std::string> bugsCalls{
        "car.l1",       "car.proper",      "cut",           "dggamma",
        "dloglik",      "dpois.conv",      "mv.car",        "ranked",
        "ode",          "gammap",          "spatial.exp",   "spatial.disc",
        "spatial.pred", "spatial.unipred", "solution",      "ode.solution",
        "integral",     "replicate.post",  "cumulative",    "dstable",
        "ode.block",    "replicate.prior", "spatial.matern"};
    static const std::set<std::string> otherCalls{"c",      "dim",    "dinterval", "dround", "dsum",
                                                  "ifelse", "length", "order",     "rep",    "t"};
    static const std::set<std::string> bugsOperators{"+", "-", "*", "/", ":"};
    static const std::set<std::string> nimbleCalls{"dcar_normal", "dcar_proper", "dconstraint",
                                                   "dlkj_corr_cholesky"};
    nimble |= !expr.label.empty();
    if (expr.kind == Kind::Operator)
      notBugs |= !bugsOperators.contains(expr.name);
    if (expr.kind != Kind::Call)
      return;
    nimble |= nimbleCalls.contains(expr.name);
    notBugs |= otherCalls.contains(expr.name);
    bugs |= bugsCalls.contains(expr.name) || (expr.name == "rank" && expr.operands.size() == 2);
  }
};

} // namespace

std::optional<Dialect> evidentDialect(const ast::File &file, const Dataset &data) {
  Evidence seen{.nimble = file.nimbleCode,
                .notBugs = !file.declarations.empty() || !file.data.empty()};
  for (const ir::Relation &relation : ir::flatten(file.model)) {
    for (const ast::Loop *loop : relation.loops)
      ir::forEachExpr(loop->values, seen);
    ir::forEachExpr(relation.target, seen);
    ir::forEachExpr(relation.value, seen);
    seen.bugs |= std::ranges::count(relation.bounds, 'C', &ast::Bound::letter) > 0;
  }
  if (seen.nimble)
    return Dialect::Nimble;
  if (seen.bugs != seen.notBugs)
    return seen.bugs ? Dialect::Bugs : Dialect::Jags;
  if (!seen.bugs && data.bugsForm.has_value() != data.dumpForm.has_value())
    return data.bugsForm ? Dialect::Bugs : Dialect::Jags;
  return std::nullopt;
}

void refuseIfUnsupported(const ast::Expr &call) {
  static const std::set<std::string> known{"co.selection", "co.selection.model",
                                           "co.selection.pred", "dCRP"};
  if (known.contains(call.name))
    Diagnostic(problem::kUnsupported, call.range, fmt::format("`{}`", call.name)).raise();
}

std::optional<ast::Expr> withLooseRange(const ast::Expr &index) {
  if (index.kind != Kind::Operator || index.operands.size() != 2 || index.parenthesised ||
      index.name == ":")
    return std::nullopt;
  for (const int side : {0, 1}) {
    ast::Expr range = withLooseRange(index.operands[side]).value_or(index.operands[side]);
    if (!isRange(range))
      continue;
    // The operator moves inside, onto the end of the range that is next to it.
    ast::Expr end = index;
    end.operands[side] = range.operands[1 - side];
    range.operands[1 - side] = std::move(end);
    range.range = index.range;
    return range;
  }
  return std::nullopt;
}

} // namespace lacewing
