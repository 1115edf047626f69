#pragma once
#include "compiler/analysis/Dependence.h"

#include <array>
#include <variant>

namespace lacewing {

/// The densities of some discrete unknowns, written out for each of their values.
struct StateCases {
  struct Variable {
    ir::Cell cell;
    double least;
    /// By state. A state is ruled out where the data, with the other states, give it no weight.
    std::vector<bool> allowed;

    [[nodiscard]] bool isFree() const { return allowed.size() > 1; }
  };
  /// A variable, and the value that an instance gives it.
  struct Setting {
    std::int32_t variable = -1;
    std::int32_t value = 0;
  };
  /// A plate in which no variable is left. Each instance sets one or two of them.
  struct Case {
    ir::Density plate;
    std::vector<std::array<Setting, 2>> settings;
    std::vector<bool> possible;
  };

  std::vector<Variable> variables;
  std::vector<Case> cases;

  [[nodiscard]] std::int32_t stateOf(Setting setting) const {
    return setting.value - static_cast<std::int32_t>(variables[setting.variable].least);
  }
  [[nodiscard]] bool allows(const std::array<Setting, 2> &settings) const;
};

/// Declines if a term reads more than two of the variables, or there would be too many instances.
/// The first and last state of each variable are allowed.
[[nodiscard]] std::variant<StateCases, Declined> findStateCases(const Dependence &dependence,
                                                                const UnknownSet &group);

} // namespace lacewing
