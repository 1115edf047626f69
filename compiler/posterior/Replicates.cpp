#include "compiler/posterior/Replicates.h"

#include "compiler/analysis/Observations.h"

#include <fmt/core.h>

#include <algorithm>

namespace lacewing {
namespace {

using Kind = ast::Expr::Kind;

/// The extents of a variable, where the data or the `var` block give them.
std::vector<ast::Expr> extentsOf(const ast::Expr &target, const Study &study) {
  const auto declared = std::ranges::find(study.file.declarations, target.name, &ast::Expr::name);
  if (declared != study.file.declarations.end())
    return declared->operands;
  std::vector<ast::Expr> extents;
  if (const auto given = study.data.arrays.find(target.name); given != study.data.arrays.end())
    for (const std::int64_t extent : given->second.extents)
      extents.push_back(
          {.kind = Kind::Number, .number = static_cast<double>(extent), .range = target.range});
  return extents;
}

/// Writes `y[i, ]` as `y[i, 1:3]`, since nothing else would give its replicate a size.
ast::Relation withFullRanges(ast::Relation relation, const Study &study) {
  ast::Expr &target = relation.target;
  const std::vector<ast::Expr> extents = extentsOf(target, study);
  if (extents.size() != target.operands.size())
    return relation;
  const ast::Expr one{.kind = Kind::Number, .number = 1, .range = target.range};
  for (std::size_t axis = 0; axis < extents.size(); ++axis)
    if (target.operands[axis].kind == Kind::Empty) {
      target.operands[axis] = {.kind = Kind::Operator,
                               .name = ":",
                               .operands = {one, extents[axis]},
                               .range = target.range};
      target.operands[axis].operands[1].parenthesised = true;
    }
  return relation;
}

} // namespace

std::string replicateOf(std::string_view variable) {
  return fmt::format("replicate({})", variable);
}

ast::Relation replicating(ast::Relation relation) {
  relation.target.name = replicateOf(relation.target.name);
  std::erase_if(relation.bounds, [](const ast::Bound &bound) { return bound.letter != 'T'; });
  return relation;
}

Study withReplicates(Study study) {
  study.file = withTwins(study.file, study.data, [&](const ast::Relation &relation) {
    return std::vector{replicating(withFullRanges(relation, study))};
  });
  return study;
}

} // namespace lacewing
