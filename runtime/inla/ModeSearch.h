#pragma once
#include "runtime/math/Climb.h"

namespace lacewing::runtime {

struct Mode {
  std::vector<double> position;
  double logDensity = 0;
  /// Along each axis, with the others held fixed.
  std::vector<double> sd;
  /// Of the normal approximation, as a full square.
  std::vector<double> covariance;
};

/// The modes that matter of a log density in a few unconstrained dimensions, highest first; none if
/// it has none.
///
/// One start may end on a false mode, where a precision is so high that its effects vanish. So each
/// axis is scanned across twenty orders of magnitude, and every rise found there is climbed too.
/// So are the mirror images of the best mode in the axes marked `raw`, whose signs the data may not
/// tell.
[[nodiscard]] std::vector<Mode> findModes(const LogDensityFunction &logDensity,
                                          std::span<const double> start,
                                          const std::vector<bool> &raw);

} // namespace lacewing::runtime
