#pragma once
#include "runtime/math/Climb.h"

#include <optional>

namespace lacewing::runtime {

struct Mode {
  std::vector<double> position;
  double logDensity = 0;
  /// Along each axis, with the others held fixed.
  std::vector<double> sd;
  /// Of the normal approximation, as a full square.
  std::vector<double> covariance;
  /// The variance, in that of the mode, which plateaus along the axes would add: all of them, and
  /// those too deep for a grid to reach.
  double plateaus = 0;
  double deepPlateaus = 0;
};

/// How far down the log density a grid goes, at a distance `reach` along a logarithm. There, far
/// tails weigh more in moments than in probability.
[[nodiscard]] constexpr double gridDepth(double reach) { return 8.5 + (reach < 4 ? reach : 4); }

/// What is known of one coordinate.
struct AxisKind {
  /// It is a parameter's own value, of unknown scale, and no logarithm.
  bool raw = false;
  /// Where the parameter changes sign, if it can.
  std::optional<double> zero;
};

/// The modes that matter of a log density in a few unconstrained dimensions, highest first; none if
/// it has none.
///
/// One start may end on a false mode, where a precision is so high that its effects vanish. So each
/// axis is scanned at distances that grow by `ratio`, and every rise found there is climbed too. So
/// are the mirror images of the best mode, since the data may not tell a sign.
[[nodiscard]] std::vector<Mode> findModes(const LogDensityFunction &logDensity,
                                          std::span<const double> start,
                                          std::span<const AxisKind> kinds, double ratio);

} // namespace lacewing::runtime
