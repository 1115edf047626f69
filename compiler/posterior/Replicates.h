#pragma once
#include "compiler/driver/Study.h"

namespace lacewing {

/// The name of the variable that replicates an observed one. No model can spell it.
[[nodiscard]] std::string replicateOf(std::string_view variable);

/// The relation of a new value of an observed node, given the same parents. It keeps a truncation,
/// but is never censored.
[[nodiscard]] ast::Relation replicating(ast::Relation relation);

/// The study with such a relation for each that may be observed. A replicate that can be simulated
/// has the role Predictive.
[[nodiscard]] Study withReplicates(Study study);

} // namespace lacewing
