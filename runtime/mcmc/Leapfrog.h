#pragma once
#include "runtime/mcmc/Metric.h"
#include "runtime/random/Random.h"

#include <cstddef>
#include <vector>

namespace lacewing::runtime {

/// The leapfrog integrator. Positions are in the target's coordinates and momenta in the metric's
/// whitened ones, where the mass matrix is the identity and velocity equals momentum.
///
/// The second half of one step and the first half of the next use the same gradient, so they share
/// one pass over the vectors. Every vector has length() elements, and its padding starts at zero.
class Leapfrog {
public:
  /// The vectors of one pass. `momentumBefore` may be the same as either other momentum.
  struct Pass {
    const double *position;
    const double *gradient;
    const double *momentumBefore;
    /// Out: the momentum at `position`.
    double *momentum;
    /// Out: the momentum half a step on, and the position a whole step on.
    double *momentumAfter;
    double *nextPosition;
  };

  explicit Leapfrog(const Metric &metric) { setMetric(metric); }
  void setMetric(const Metric &metric);
  [[nodiscard]] std::size_t length() const { return denseLength_ + scales_.size(); }

  void drawMomentum(Random &random, double *momentum) const;
  /// Carries `momentumBefore` over the time `lag` to `position`, and starts a step of signed size
  /// `step` from there. Returns the kinetic energy at `position`.
  double advance(const Pass &pass, double lag, double step) const;

private:
  std::size_t denseCount_ = 0;
  std::size_t diagonalCount_ = 0;
  /// A momentum holds the dense block padded to this length, and then the other coordinates.
  std::size_t denseLength_ = 0;
  /// The block's factor and its transpose, in the order in which products read them.
  std::vector<double> lower_, upper_;
  std::vector<double> scales_;
};

} // namespace lacewing::runtime
