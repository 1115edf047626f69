#pragma once
#include "compiler/analysis/LatentField.h"

#include <variant>

namespace lacewing {

/// The field that INLA would use, if all other unknowns can be its hyperparameters. `rough` comes
/// from findRoughUnknowns.
[[nodiscard]] std::variant<LatentField, Declined> planInla(const Dependence &dependence,
                                                           const std::map<int, Declined> &rough);

} // namespace lacewing
