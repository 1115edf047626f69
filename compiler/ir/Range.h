#pragma once
#include "compiler/ir/Op.h"

#include <cfloat>
#include <cmath>
#include <span>

namespace lacewing::ir {

/// What is known of a value in exact arithmetic, whenever it is not NaN. An open end is written as
/// the nearest double inside it, so a positive value has `lower` at least DBL_MIN.
struct Range {
  double lower = -INFINITY;
  double upper = INFINITY;
  bool whole = false;
  /// Never infinite or NaN.
  bool finite = false;

  [[nodiscard]] static Range of(double value);
  /// Holds no value: the start from which to take a hull.
  [[nodiscard]] static Range none() { return {INFINITY, -INFINITY, true, true}; }
  [[nodiscard]] Range hull(const Range &other) const;

  [[nodiscard]] bool nonzero() const { return lower > 0 || upper < 0; }
  [[nodiscard]] bool binary() const { return whole && lower >= 0 && upper <= 1; }
  bool operator==(const Range &) const = default;
};

[[nodiscard]] Range rangeOf(Op op, std::span<const Range> operands);

} // namespace lacewing::ir
