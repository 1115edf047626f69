#include "runtime/math/FarMass.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace lacewing::runtime {

std::optional<double> findFarMass(const std::function<double(double)> &logDensity, double sd) {
  // In sd.
  constexpr double kFar = 10;
  constexpr double kFarthest = 1e6;
  // Beside the 2.5 of a normal peak. It is low since the other coordinates are held where they suit
  // the peak.
  constexpr double kLeastMass = 0.002;
  constexpr double kNoHope = -40;
  for (const double side : {-sd, sd}) {
    if (!(logDensity(4 * side) > -6) && !(logDensity(kFar * side) > -30))
      continue;
    double mass = 0;
    double heaviest = 0;
    double place = 0;
    double last = 0;
    bool hasRisen = false;
    for (double z = 2; z < kFarthest && last > kNoHope;) {
      const double height = logDensity(z * side);
      const double width = z < kFar ? std::clamp(0.7 / sd, 0.2, 1.0) : 0.7 * z;
      hasRisen |= z > 2 && height > last + 1;
      // A tail that keeps falling is walked like any other.
      const bool isPlateau = z > kFar && height > last - 0.3 && height < -2;
      const double part =
          (hasRisen || isPlateau) && !std::isnan(height) ? std::exp(height) * width : 0;
      if (part > heaviest)
        std::tie(heaviest, place) = std::pair(part, z * side);
      mass += part;
      last = height;
      z += width;
    }
    if (mass > kLeastMass)
      return place;
  }
  return std::nullopt;
}

} // namespace lacewing::runtime
