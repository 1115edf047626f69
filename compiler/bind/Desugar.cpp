#include "compiler/bind/Desugar.h"

#include "compiler/bind/Dialect.h"
#include "compiler/bind/Expansion.h"
#include "compiler/bind/Problems.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace lacewing {
namespace {

using Kind = ast::Expr::Kind;

ast::Expr call(std::string name, std::vector<ast::Expr> operands, const SourceRange &range,
               Kind kind = Kind::Call) {
  return {.kind = kind, .name = std::move(name), .operands = std::move(operands), .range = range};
}

/// Adds the size of each value that it puts in to `copied`. An index that is used twice, and holds
/// another such use, doubles at each level.
void substitute(ast::Expr &expr, const std::map<std::string, ast::Expr> &values, int &copied) {
  if (const auto found = values.find(expr.name); expr.kind == Kind::Name && found != values.end()) {
    ir::forEachExpr(found->second, [&](const ast::Expr &) { ++copied; });
    if (copied > bind::kMostHeight)
      Diagnostic(problem::kExpandsTooFar, found->second.range, bind::kMostHeight, "operations")
          .hint("give this index a name of its own")
          .raise();
    expr = found->second;
    expr.parenthesised = true;
    return;
  }
  for (ast::Expr &operand : expr.operands)
    substitute(operand, values, copied);
}

std::vector<std::string> countersOf(const ir::Relation &relation) {
  std::vector<std::string> counters;
  for (const ast::Loop *loop : relation.loops)
    if (!loop->counter.empty())
      counters.push_back(loop->counter);
  return counters;
}

/// The element of the array `name` for the current pass of the loops around `within`.
ast::Expr elementFor(std::string name, const ir::Relation &within, const SourceRange &range) {
  ast::Expr element = call(std::move(name), {}, range, Kind::Name);
  for (const std::string &counter : countersOf(within)) {
    element.kind = Kind::Subset;
    element.operands.push_back(call(counter, {}, range, Kind::Name));
  }
  return element;
}

/// Adds `suffix` to each variable among `names`, except where a loop counter hides it.
void rename(ast::Expr &expr, const std::set<std::string> &names, const std::string &suffix,
            const ir::Relation &within) {
  if ((expr.kind == Kind::Name || expr.kind == Kind::Subset) && names.contains(expr.name) &&
      std::ranges::count(countersOf(within), expr.name) == 0)
    expr.name += suffix;
  for (ast::Expr &operand : expr.operands)
    rename(operand, names, suffix, within);
}

void renameRightSide(ir::Relation &relation, const std::set<std::string> &names,
                     const std::string &suffix) {
  rename(relation.value, names, suffix, relation);
  for (ast::Bound &bound : relation.bounds) {
    rename(bound.lower, names, suffix, relation);
    rename(bound.upper, names, suffix, relation);
  }
}

/// `D(x[i], t)` becomes the element i of an array called `D(x)`.
ast::Expr functionalArray(const ast::Expr &functional) {
  ast::Expr element = functional.operands[0];
  element.name = fmt::format("{}({})", functional.name, element.name);
  return element;
}

std::string definedName(const ir::Relation &relation) {
  return ir::isFunctional(relation.target) ? functionalArray(relation.target).name
                                           : relation.target.name;
}

class Desugarer {
public:
  Desugarer(std::span<const ir::Relation> model, const Dataset &dataset,
            std::list<ast::Loop> &loops)
      : original(model.begin(), model.end()), data(dataset), addedLoops(loops) {}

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
    } else if (value.name == "dlkj_corr_cholesky") {
      expandLkj(relation);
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
        {"cumulative", "cdf."}, {"density", "pdf."}, {"deviance", "dev."}};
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
    } else if (expr.operands.size() != 1) {
      return;
    } else if (expr.name == "replicate.post" || expr.name == "replicate.prior" ||
               (expr.name == "replicate.postM" && &expr == &within.value)) {
      expr = replicate(expr, within);
    } else if (expr.name == "post.p.value" || expr.name == "prior.p.value" ||
               (expr.name == "p.valueM" && &expr == &within.value)) {
      expr = call("<", {replicate(expr, within), expr.operands[0]}, expr.range, Kind::Operator);
    } else if (expr.name == "piecewise") {
      const ast::Expr &solver = solverServedBy(within, expr);
      expr.operands.push_back(solver.operands[3]);
      expr.operands.push_back(solver.operands[2].operands[1]);
    }
  }

  [[nodiscard]] std::string hiddenName(const ast::Expr &use) const {
    return fmt::format("{}#{}", use.name, hidden.size());
  }

  /// A new node for each pass of the loops around `within`.
  ast::Expr replicate(const ast::Expr &use, const ir::Relation &within) {
    ir::Relation copy = definitionOf(use.operands[0], use);
    std::erase_if(copy.bounds, [](const ast::Bound &bound) { return bound.letter != 'T'; });
    copy.loops = within.loops;
    if (use.name == "replicate.prior" || use.name == "prior.p.value")
      redrawParents(copy, use);
    // The functions whose names end in M give a vector, of the shape of the left side.
    copy.target = use.name.ends_with('M') ? within.target : elementFor("", within, use.range);
    copy.target.name = hiddenName(use);
    return hidden.emplace_back(std::move(copy)).target;
  }

  [[nodiscard]] bool isStochastic(const std::string &name) const {
    return std::ranges::any_of(original, [&](const ir::Relation &relation) {
      return relation.stochastic && relation.target.name == name;
    });
  }

  /// `names`, and the variables that they are computed from, back to the first stochastic ones.
  [[nodiscard]] std::set<std::string> withSources(std::set<std::string> names) const {
    for (std::size_t before = 0; std::exchange(before, names.size()) < names.size();)
      for (const ir::Relation &relation : original)
        if (!relation.stochastic && names.contains(definedName(relation)))
          names.merge(relation.valueNames());
    return names;
  }

  /// Makes `node` read copies of its unobserved parents, and of what is computed from them.
  void redrawParents(ir::Relation &node, const ast::Expr &use) {
    const auto refuse = [&](const std::string &reason) {
      Diagnostic(problem::kUnsupported, use.range, fmt::format("`{}`", use.range.text()))
          .note(reason)
          .raise();
    };
    if (std::exchange(redrawing, true))
      refuse("it is among the parents of a node that is drawn from its prior");
    const auto isMissing = [](double value) { return std::isnan(value); };
    const auto isRedrawn = [&](const std::string &name) {
      const auto given = data.arrays.find(name);
      return isStochastic(name) &&
             (given == data.arrays.end() || std::ranges::any_of(given->second.values, isMissing));
    };
    std::set<std::string> copied;
    for (const std::string &name : withSources(node.valueNames()))
      if (std::ranges::any_of(withSources({name}), isRedrawn))
        copied.insert(name);
    const std::string suffix = fmt::format("#{}", hidden.size());
    for (ir::Relation relation : original) {
      const std::string name = relation.target.name;
      if (!copied.contains(name))
        continue;
      if (data.arrays.contains(name))
        refuse(fmt::format("its parent `{}` is partly data", name));
      if (!relation.stochastic)
        renameRightSide(relation, copied, suffix);
      else
        for (const std::string &source : withSources(relation.valueNames()))
          if (source != name && copied.contains(source) && isStochastic(source))
            refuse(fmt::format("its parent `{}` depends on its parent `{}`", name, source));
      relation.target.name += suffix;
      std::erase_if(relation.bounds, [](const ast::Bound &bound) { return bound.letter == 'C'; });
      rewrite(relation);
      hidden.push_back(std::move(relation));
    }
    renameRightSide(node, copied, suffix);
    redrawing = false;
  }

  /// Under the LKJ distribution, the canonical partial correlations are independent.
  void expandLkj(ir::Relation &relation) {
    const ast::Expr &law = relation.value;
    const SourceRange range = law.range;
    if (law.operands.size() != 2)
      Diagnostic(problem::kArgumentCount, range, law.name, "2 arguments", law.operands.size())
          .raise();
    if (!relation.bounds.empty())
      Diagnostic(problem::kUnsupported, relation.bounds[0].range,
                 fmt::format("a bound on `{}`", law.name))
          .raise();
    ast::Expr order =
        law.operands[law.operands[0].label == "p" || law.operands[1].label == "eta" ? 0 : 1];
    order.label.clear();
    const ast::Expr pairs = call("correlation_pairs", {order}, range);
    const std::string name = hiddenName(law);
    ast::Expr all = elementFor(name, relation, range);
    all.kind = Kind::Subset;
    all.operands.push_back(pairs);
    ir::Relation &partial = hidden.emplace_back(relation);
    partial.loops.push_back(&addedLoops.emplace_back(ast::Loop{"#pair", pairs, {}, range}));
    partial.target = elementFor(name, partial, range);
    partial.value.name = "dlkj_partial";
    partial.value.operands.push_back(partial.target.operands.back());
    relation.stochastic = false;
    relation.value = call("correlation_factor", {all, order}, range);
  }

  /// The one call of `ode.block` whose derivatives are computed from `piece`.
  [[nodiscard]] const ast::Expr &solverServedBy(const ir::Relation &piece,
                                                const ast::Expr &use) const {
    std::vector<const ast::Expr *> found;
    for (const ir::Relation &relation : original)
      if (const ast::Expr &solver = relation.value;
          solver.name == "ode.block" && solver.operands.size() == 5 &&
          solver.operands[2].name == "D" && ir::isFunctional(solver.operands[2]) &&
          withSources({functionalArray(solver.operands[2]).name}).contains(definedName(piece)) &&
          std::ranges::all_of(countersOf(relation), [&](const std::string &counter) {
            return std::ranges::count(countersOf(piece), counter) > 0;
          }))
        found.push_back(&solver);
    if (found.size() != 1)
      Diagnostic(problem::kUnsupported, use.range, "this `piecewise`")
          .note("it must serve the derivatives of one `ode.block`, and have the same loop counters")
          .raise();
    return *found[0];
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
    for (const std::string &counter : countersOf(found)) {
      const auto axis = std::ranges::find_if(found.target.operands, [&](const ast::Expr &index) {
        return index.kind == Kind::Name && index.name == counter;
      });
      if (axis == found.target.operands.end() ||
          found.target.operands.size() != node.operands.size())
        refuse();
      counters[counter] = node.operands[axis - found.target.operands.begin()];
    }
    int copied = 0;
    substitute(found.value, counters, copied);
    for (ast::Bound &bound : found.bounds) {
      substitute(bound.lower, counters, copied);
      substitute(bound.upper, counters, copied);
    }
    return found;
  }

  std::vector<ir::Relation> original;
  const Dataset &data;
  std::list<ast::Loop> &addedLoops;
  bool redrawing = false;
};

/// Gives a solver its function's values and then its variables as plain arguments, and defines
/// those variables, which nothing else does, by `unset()`.
void exposeFunctionals(ast::Expr &expr, const ir::Relation &within,
                       std::vector<ir::Relation> &hidden) {
  static const std::map<std::string, std::string> solvers{{"ode", "ode"},
                                                          {"ode.solution", "ode"},
                                                          {"ode.block", "ode_block"},
                                                          {"integral", "integral"},
                                                          {"solution", "solution"}};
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
  if (function.name == "D")
    expr.operands[0] = call(expr.name == "solve_ode" ? "ode_start" : "ode_jumps",
                            {expr.operands[0], *functional}, expr.operands[0].range);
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

void desugar(std::vector<ir::Relation> &relations, const Dataset &data,
             std::list<ast::Loop> &addedLoops) {
  Desugarer desugarer(relations, data, addedLoops);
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
