#include "compiler/report/Outline.h"

#include "compiler/bind/Distribution.h"
#include "compiler/ir/Library.h"

#include <algorithm>
#include <cmath>

namespace lacewing::report {
namespace {

bool isGiven(const Outline::Variable &variable, const Study &study) {
  if (const auto data = study.data.arrays.find(variable.name); data != study.data.arrays.end())
    return !std::ranges::all_of(data->second.values, [](double x) { return std::isnan(x); });
  const ir::Relation &drawn = variable.relations[0];
  const auto transformsData = [&](const ir::Relation &relation) {
    return !relation.stochastic && relation.loops == drawn.loops &&
           ast::print(relation.target) == ast::print(drawn.target);
  };
  return std::ranges::any_of(variable.relations, transformsData) ||
         std::ranges::any_of(ir::flatten(study.file.data), [&](const ir::Relation &relation) {
           return relation.target.name == variable.name;
         });
}

/// The size of an array says nothing of its values.
void dropSizes(ast::Expr &expr) {
  if (expr.kind == ast::Expr::Kind::Call && (expr.name == "length" || expr.name == "dim"))
    expr.operands.clear();
  std::ranges::for_each(expr.operands, dropSizes);
}

std::set<std::string> namesReadBy(ir::Relation relation) {
  dropSizes(relation.value);
  return relation.valueNames();
}

} // namespace

Outline::Outline(const Study &study) {
  for (ir::Relation &relation : ir::flatten(study.file.model)) {
    if (!find(relation.target.name))
      variables.push_back({relation.target.name});
    variables[*find(relation.target.name)].relations.push_back(std::move(relation));
  }
  const ir::Library library(study.file.definitions);
  for (Variable &variable : variables) {
    std::ranges::stable_sort(variable.relations, std::greater(), [](const ir::Relation &relation) {
      return std::pair(relation.stochastic, relation.loops.size());
    });
    variable.observed = variable.relations[0].stochastic && isGiven(variable, study);
    for (const ir::Relation &relation : variable.relations) {
      for (const std::string &name : namesReadBy(relation))
        if (const std::optional<std::size_t> parent = find(name))
          variable.parents.insert(*parent);
      if (!relation.stochastic)
        continue;
      variable.exact |= relation.value.name == "sum";
      if (const ast::Definition *law =
              library.find(ir::Library::Kind::Distribution, relation.value.name,
                           relation.value.operands.size())) {
        variable.improper |= ir::hasClause(*law, "improper");
        variable.exact |= bind::isObservableFunction(*law);
      }
    }
  }
}

std::optional<std::size_t> Outline::find(std::string_view name) const {
  const auto found = std::ranges::find(variables, name, &Variable::name);
  return found == variables.end() ? std::nullopt
                                  : std::optional<std::size_t>(found - variables.begin());
}

std::set<std::size_t> Outline::ancestorsOf(std::size_t variable) const {
  std::set<std::size_t> found{variable};
  for (std::vector<std::size_t> pending{variable}; !pending.empty();) {
    const std::size_t next = pending.back();
    pending.pop_back();
    for (const std::size_t parent : variables[next].parents)
      if (found.insert(parent).second)
        pending.push_back(parent);
  }
  return found;
}

} // namespace lacewing::report
