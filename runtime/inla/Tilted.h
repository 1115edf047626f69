#pragma once
#include "runtime/inla/Hermite.h"
#include "runtime/inla/Projections.h"

namespace lacewing::runtime {

/// For each row, a normal marginal with the row's own likelihood l in place of the quadratic that
/// stood for it. With d the distance from the centre, its density is
///   N(d; 0, sd²) exp(l(centre + d) - l(centre) - slope d + precision d² / 2).
struct Tilted {
  /// Evaluates l at the nodes of a rule. `centre` and `variance` must be set.
  void tabulate(const Projections &rows, const HermiteRule &nodes);
  /// Works out what follows from the table.
  void integrate(std::span<const double> slope, std::span<const double> precision);

  std::vector<double> centre;
  std::vector<double> variance;
  std::vector<double> sd;
  const HermiteRule *rule = nullptr;
  /// By node, then by row.
  std::vector<double> table;

  /// The integral of that density.
  std::vector<double> mass;
  /// What to add to the quadratic for the marginal to get its mean and variance.
  std::vector<double> slopeChange;
  std::vector<double> precisionChange;
  /// Its standardised cumulants.
  std::vector<double> third;
  std::vector<double> fourth;
};

} // namespace lacewing::runtime
