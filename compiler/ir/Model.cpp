#include "compiler/ir/Model.h"

#include "compiler/ir/Problems.h"

#include <algorithm>
#include <map>

namespace lacewing::ir {
namespace {

using Kind = ast::Expr::Kind;

bool isVariable(const ast::Expr &expr) {
  return expr.kind == Kind::Name || expr.kind == Kind::Subset;
}

void invertLink(Relation &relation) {
  static const std::map<std::string, std::string> inverses{
      {"log", "exp"}, {"logit", "ilogit"}, {"probit", "phi"}, {"cloglog", "icloglog"}};
  const ast::Expr link = relation.target;
  const auto inverse = inverses.find(link.name);
  if (relation.stochastic || link.kind != Kind::Call || inverse == inverses.end() ||
      link.operands.size() != 1 || !isVariable(link.operands[0]))
    Diagnostic(problem::kBadTarget, link.range, link.range.text(), relation.stochastic ? "~" : "<-")
        .hint("the link functions are log, logit, probit and cloglog, and they go with `<-`")
        .raise();
  relation.target = link.operands[0];
  relation.value = {.kind = Kind::Call,
                    .name = inverse->second,
                    .operands = {relation.value},
                    .range = relation.value.range};
}

void appendRelations(const std::vector<ast::Statement> &statements,
                     std::vector<const ast::Loop *> &loops, std::vector<Relation> &relations) {
  for (const ast::Statement &statement : statements) {
    if (const auto *loop = std::get_if<ast::Loop>(&statement.node)) {
      loops.push_back(loop);
      appendRelations(loop->body, loops, relations);
      loops.pop_back();
      continue;
    }
    relations.push_back({std::get<ast::Relation>(statement.node), loops});
    if (!isVariable(relations.back().target) && !isFunctional(relations.back().target))
      invertLink(relations.back());
  }
}

void addNames(const ast::Expr &expr, std::span<const ast::Loop *const> loops,
              std::set<std::string> &names) {
  forEachExpr(expr, [&](const ast::Expr &part) {
    if (isVariable(part) && std::ranges::count(loops, part.name, &ast::Loop::counter) == 0)
      names.insert(part.name);
  });
}

} // namespace

bool isFunctional(const ast::Expr &expr) {
  return expr.kind == Kind::Call && std::ranges::all_of(expr.operands, isVariable) &&
         ((expr.name == "D" && expr.operands.size() == 2) ||
          (expr.name == "F" && expr.operands.size() == 1));
}

std::set<std::string> Relation::shapeNames() const {
  std::set<std::string> names;
  for (std::size_t depth = 0; depth < loops.size(); ++depth)
    addNames(loops[depth]->values, std::span(loops).first(depth), names);
  for (const ast::Expr &index : target.operands)
    addNames(index, loops, names);
  return names;
}

std::set<std::string> Relation::valueNames() const {
  std::set<std::string> names;
  addNames(value, loops, names);
  for (const ast::Bound &bound : bounds) {
    addNames(bound.lower, loops, names);
    addNames(bound.upper, loops, names);
  }
  return names;
}

std::vector<Relation> flatten(const std::vector<ast::Statement> &statements) {
  std::vector<const ast::Loop *> loops;
  std::vector<Relation> relations;
  appendRelations(statements, loops, relations);
  return relations;
}

} // namespace lacewing::ir
