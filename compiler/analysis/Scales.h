#pragma once
#include "compiler/analysis/LatentField.h"

namespace lacewing {

/// The few unknowns, such as variances and autoregressive coefficients, on which the shape of some
/// normal terms depends.
struct Scales {
  UnknownSet unknowns;
  /// Those terms, each quadratic in the field given the scales and free of any other unknown.
  LatentField field;
  /// The unknowns whose priors are among the terms.
  UnknownSet effects;
  /// Set if the prior of some effects had to be left out, as it has too many scales.
  std::optional<int> leftOut;
};

/// Looks among the continuous `candidates`, and at no density that depends on `summed`.
[[nodiscard]] Scales findScales(const Dependence &dependence, const UnknownSet &candidates,
                                const UnknownSet &summed);

} // namespace lacewing
