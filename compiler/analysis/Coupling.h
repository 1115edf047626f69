#pragma once
#include "compiler/analysis/Summation.h"
#include "runtime/math/ConstrainedCholesky.h"

namespace lacewing {

/// The order in which a sampler holds continuous unknowns: the smallest first, as they tend to be
/// the most correlated, and long unconstrained ones last.
[[nodiscard]] std::vector<int> inCoordinateOrder(const ir::Program &program,
                                                 const UnknownSet &unknowns);

/// Where the Hessian of the log density may be non-zero, in unconstrained coordinates. Each cell of
/// a centred vector counts as a coordinate.
struct Coupling {
  std::shared_ptr<const runtime::SparsePattern> pattern;
  runtime::ConstrainedCholesky::Groups sums;
  /// By cell, its coordinate or the first of its member; negative for a cell that has none.
  std::vector<std::int32_t> coordinates;
};

/// Nothing if there would be more than `mostEntries` to list.
[[nodiscard]] std::optional<Coupling> findCoupling(const Dependence &dependence,
                                                   const Summation &summation,
                                                   const UnknownSet &unknowns, double mostEntries);

} // namespace lacewing
