#pragma once
#include "compiler/analysis/Dependence.h"
#include "compiler/scrutiny/Fault.h"

namespace lacewing {

/// An exchange of two components of a mixture, which leaves the likelihood as it was.
struct Relabelling {
  /// The continuous cells that change. The first two trade places.
  std::vector<ir::Cell> moved;
  /// The change in the log of the prior.
  double logRatio = 0;
  /// By monitor, its value afterwards; NaN where it stays the same.
  std::vector<double> monitors;

  [[nodiscard]] bool changesMonitors() const;
  [[nodiscard]] Fault fault(const ir::Program &program) const;
};

/// Tries exchanges at the values `cells`, and returns one whose `logRatio` is within `tolerance` of
/// zero or above. The components may be held in arrays, or in scalars with the same prior.
[[nodiscard]] std::optional<Relabelling> findRelabelling(const Dependence &dependence,
                                                         std::span<const ir::Cell> monitored,
                                                         std::span<const double> cells,
                                                         double tolerance);

} // namespace lacewing
