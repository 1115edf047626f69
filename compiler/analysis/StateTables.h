#pragma once
#include "compiler/analysis/Summation.h"

#include <variant>

namespace lacewing {

/// Adds the cells of `group` to the forest of `summation`, if no term reads more than two of them
/// and their links form no loop, or else if they fall into small sets with few possible histories.
///
/// States that the data force become known, and identical trees (as of animals with one capture
/// history) are summed once.
[[nodiscard]] std::variant<Summation::Group, Declined>
addStateTables(const Dependence &dependence, const UnknownSet &group, Summation &summation);

} // namespace lacewing
