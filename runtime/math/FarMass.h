#pragma once
#include "runtime/math/Climb.h"
#include "runtime/math/Transect.h"

namespace lacewing::runtime {

/// How many coordinates are searched. Those of the smallest unknowns come first, and tend to be
/// the least like a normal.
inline constexpr std::size_t kMostProbed = 32;

/// Mass that moves of about one sd would not find: a plateau where a vague prior takes over, or a
/// second peak.
struct FarMass {
  std::size_t axis = 0;
  /// A position in it.
  std::vector<double> place;
  /// Moves can get there, since it is not very far or the other coordinates are about as wide
  /// there. They change by `shift` on the way, as the coordinate passes `boundary`.
  bool reachable = true;
  std::vector<double> shift;
  double boundary = 0;
  /// Along that path, with the coordinate itself as the offset.
  Transect transect;

  [[nodiscard]] bool isBeyond(double coordinate) const {
    return (coordinate > boundary) == (place[axis] > boundary);
  }
};

/// Follows each coordinate far out from `position`, a typical point. `sds` are guesses of each
/// one's sd given the rest, or zero where it is not to move. Only a `thorough` search crosses deep
/// valleys.
///
/// On a plateau the data may no longer hold the other coordinates either, so its mass is counted
/// with the height and the room that they gain there.
[[nodiscard]] std::vector<FarMass> findFarMass(const LogDensityFunction &logDensity,
                                               std::span<const double> position,
                                               std::span<const double> sds, bool thorough);

/// The parabola through a log density at three points about two sd apart.
struct Parabola {
  double sd = 0;
  /// To its summit, but no more than a few sd.
  double shift = 0;
  /// The density scales as a parabola does, with no cliff close by.
  bool regular = true;
};
[[nodiscard]] Parabola fitParabola(const Heights &heights, double guessedSd);

} // namespace lacewing::runtime
