#pragma once
#include "compiler/driver/Study.h"
#include "compiler/ir/Model.h"

namespace lacewing::report {

/// What the text of a model and the names in its data say of whole variables.
class Outline {
public:
  /// The study must outlive it.
  explicit Outline(const Study &study);

  struct Variable {
    std::string name;
    /// A stochastic one first, and the most deeply looped of those.
    std::vector<ir::Relation> relations;
    /// Among the variables, on the right sides.
    std::set<std::size_t> parents;
    /// It is stochastic, and some of it is given.
    bool observed = false;
    bool improper = false;
    /// It is observed through `dinterval` or the like, and so has no noise of its own.
    bool exact = false;
  };
  /// Those that the model's relations define, in order.
  std::vector<Variable> variables;

  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
  /// With the variable itself.
  [[nodiscard]] std::set<std::size_t> ancestorsOf(std::size_t variable) const;
};

} // namespace lacewing::report
