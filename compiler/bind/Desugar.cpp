#include "compiler/bind/Desugar.h"

#include "compiler/bind/Dialect.h"
#include "compiler/bind/Problems.h"

#include <algorithm>
#include <map>

namespace lacewing {
namespace {

using Kind = ast::Expr::Kind;

ast::Expr call(std::string name, std::vector<ast::Expr> operands, const SourceRange &range,
               Kind kind = Kind::Call) {
  return {.kind = kind, .name = std::move(name), .operands = std::move(operands), .range = range};
}

void substitute(ast::Expr &expr, const std::map<std::string, ast::Expr> &values) {
  if (const auto found = values.find(expr.name); expr.kind == Kind::Name && found != values.end()) {
    expr = found->second;
    expr.parenthesised = true;
    return;
  }
  for (ast::Expr &operand : expr.operands)
    substitute(operand, values);
}

class Desugarer {
public:
  explicit Desugarer(std::span<const ir::Relation> model) : original(model.begin(), model.end()) {}

  void rewrite(ir::Relation &relation) {
    ast::Expr &value = relation.value;
    for (ast::Expr &operand : value.operands)
      rewrite(operand, relation);
    if (!relation.stochastic) {
      rewriteCall(value, relation);
    } else if (value.name == "sum") {
      value = call("dsum", {value}, value.range);
    } else if (value.name == "dsum" && !value.operands.empty()) {
      for (ast::Expr &term : std::span(value.operands).subspan(1))
        value.operands[0] = call("+", {value.operands[0], term}, value.range, Kind::Operator);
      value.operands.resize(1);
    } else if ((value.name == "spatial.pred" || value.name == "spatial.unipred") &&
               value.operands.size() == 4) {
      const ast::Expr field = definitionOf(value.operands[3], value).value;
      value.name = "predict." + field.name;
      std::ranges::copy(field.operands, std::back_inserter(value.operands));
    }
  }

  std::vector<ir::Relation> hidden;

private:
  void rewrite(ast::Expr &expr, const ir::Relation &within) {
    for (ast::Expr &operand : expr.operands)
      rewrite(operand, within);
    rewriteCall(expr, within);
  }

  void rewriteCall(ast::Expr &expr, const ir::Relation &within) {
    static const std::map<std::string, std::string> prefixes{
        {"cumulative", "p"}, {"density", "d"}, {"deviance", "dev."}};
    if (expr.kind != Kind::Call)
      return;
    if (const auto prefix = prefixes.find(expr.name);
        prefix != prefixes.end() && expr.operands.size() == 2) {
      ir::Relation node = definitionOf(expr.operands[0], expr);
      if (!node.bounds.empty())
        Diagnostic(problem::kUnsupported, expr.range,
                   fmt::format("`{}` of a bounded node", expr.name))
            .raise();
      node.value.operands.insert(node.value.operands.begin(), expr.operands[1]);
      expr = call(prefix->second + node.value.name.substr(1), node.value.operands, expr.range);
    } else if (expr.name == "replicate.post" && expr.operands.size() == 1) {
      expr = replicate(expr, within);
    } else if (expr.name == "post.p.value" && expr.operands.size() == 1) {
      expr = call("<", {replicate(expr, within), expr.operands[0]}, expr.range, Kind::Operator);
    } else if (expr.name == "replicate.postM" && &expr == &within.value &&
               expr.operands.size() == 1) {
      ir::Relation &copy = hidden.emplace_back(definitionOf(expr.operands[0], expr));
      copy.loops = within.loops;
      copy.target = within.target;
      copy.target.name = hiddenName(expr);
      expr = copy.target;
    }
  }

  [[nodiscard]] std::string hiddenName(const ast::Expr &use) const {
    return fmt::format("{}#{}", use.name, hidden.size());
  }

  /// A new scalar node for each pass of the loops around `within`.
  ast::Expr replicate(const ast::Expr &use, const ir::Relation &within) {
    ir::Relation &copy = hidden.emplace_back(definitionOf(use.operands[0], use));
    std::erase_if(copy.bounds, [](const ast::Bound &bound) { return bound.letter != 'T'; });
    copy.loops = within.loops;
    copy.target =
        call(hiddenName(use), {}, use.range, within.loops.empty() ? Kind::Name : Kind::Subset);
    for (const ast::Loop *loop : within.loops)
      copy.target.operands.push_back(call(loop->counter, {}, use.range, Kind::Name));
    return copy.target;
  }

  /// The one `~` relation of the variable of `node`, with the indices of `node` for its loop
  /// counters.
  [[nodiscard]] ir::Relation definitionOf(const ast::Expr &node, const ast::Expr &use) const {
    const auto defines = [&](const ir::Relation &relation) {
      return relation.stochastic && relation.target.name == node.name;
    };
    const auto refuse = [&] {
      Diagnostic(problem::kUnsupported, use.range,
                 fmt::format("`{}` of `{}`", use.name, node.range.text()))
          .note("it needs a variable that one `~` relation defines, with plain loop counters as "
                "indices")
          .raise();
    };
    if (std::ranges::count_if(original, defines) != 1)
      refuse();
    ir::Relation found = *std::ranges::find_if(original, defines);
    std::map<std::string, ast::Expr> counters;
    for (const ast::Loop *loop : found.loops) {
      const auto axis = std::ranges::find_if(found.target.operands, [&](const ast::Expr &index) {
        return index.kind == Kind::Name && index.name == loop->counter;
      });
      if (axis == found.target.operands.end() ||
          found.target.operands.size() != node.operands.size())
        refuse();
      counters[loop->counter] = node.operands[axis - found.target.operands.begin()];
    }
    substitute(found.value, counters);
    for (ast::Bound &bound : found.bounds) {
      substitute(bound.lower, counters);
      substitute(bound.upper, counters);
    }
    return found;
  }

  std::vector<ir::Relation> original;
};

/// `D(x[i], t)` becomes the element i of an array called `D(x)`.
ast::Expr functionalArray(const ast::Expr &functional) {
  ast::Expr element = functional.operands[0];
  element.name = fmt::format("{}({})", functional.name, element.name);
  return element;
}

/// Gives a solver its function's values and then its variables as plain arguments, and defines
/// those variables, which nothing else does, by `unset()`.
void exposeFunctionals(ast::Expr &expr, const ir::Relation &within,
                       std::vector<ir::Relation> &hidden) {
  static const std::map<std::string, std::string> solvers{
      {"ode", "ode"}, {"ode.solution", "ode"}, {"integral", "integral"}, {"solution", "solution"}};
  for (ast::Expr &operand : expr.operands)
    exposeFunctionals(operand, within, hidden);
  const auto functional = std::ranges::find_if(expr.operands, ir::isFunctional);
  if (expr.kind != Kind::Call || functional == expr.operands.end())
    return;
  if (!solvers.contains(expr.name)) {
    refuseIfUnsupported(expr);
    return;
  }
  const ast::Expr function = std::move(*functional);
  expr.name = "solve_" + solvers.at(expr.name);
  *functional = functionalArray(function);
  for (const ast::Expr &variable : function.operands) {
    expr.operands.push_back(variable);
    const bool shared = variable.operands.empty();
    if (shared && std::ranges::count(hidden, variable.name,
                                     [](const ir::Relation &r) { return r.target.name; }) > 0)
      continue;
    hidden.push_back({{false, variable, call("unset", {}, variable.range), {}, function.range},
                      shared ? std::vector<const ast::Loop *>() : within.loops});
  }
}

} // namespace

void desugar(std::vector<ir::Relation> &relations) {
  Desugarer desugarer(relations);
  for (ir::Relation &relation : relations) {
    desugarer.rewrite(relation);
    exposeFunctionals(relation.value, relation, desugarer.hidden);
    relation.hidden = ir::isFunctional(relation.target);
    if (relation.hidden)
      relation.target = functionalArray(relation.target);
  }
  for (const ir::Relation &relation : desugarer.hidden)
    relations.emplace_back(relation).hidden = true;
}

} // namespace lacewing
