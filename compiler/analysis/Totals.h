#pragma once
#include "compiler/analysis/Dependence.h"

namespace lacewing {

/// Parameters whose sum is fixed, by `dsum` or by a multinomial. None of them can move alone.
struct FixedTotals {
  /// The cells of each sum, and what they must add up to.
  ir::CellLists sums;
  std::vector<double> totals;
  UnknownSet unknowns;
};

/// Throws InputError for an equality among parameters that is not such a sum, or for sums that
/// overlap, since no sampler could then move.
[[nodiscard]] FixedTotals findFixedTotals(const Dependence &dependence);

} // namespace lacewing
