#include "compiler/posterior/Replicates.h"

#include "compiler/analysis/Observations.h"

#include <fmt/core.h>

namespace lacewing {

std::string replicateOf(std::string_view variable) {
  return fmt::format("replicate({})", variable);
}

ast::Relation replicating(ast::Relation relation) {
  relation.target.name = replicateOf(relation.target.name);
  std::erase_if(relation.bounds, [](const ast::Bound &bound) { return bound.letter != 'T'; });
  return relation;
}

Study withReplicates(Study study) {
  study.file = withTwins(std::move(study.file), study.data, [](const ast::Relation &relation) {
    return std::vector{replicating(relation)};
  });
  return study;
}

} // namespace lacewing
