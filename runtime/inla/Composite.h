#pragma once
#include "runtime/inla/Design.h"
#include "runtime/inla/ModeSearch.h"

namespace lacewing::runtime {

/// A point of a rule for the standard normal.
struct SpherePoint {
  std::vector<double> z;
  double weight;
};

/// A central composite design: the centre, then on each of one or two spheres the ends of the axes
/// and a resolution VI fraction of the corners. It is exact for polynomials of degree five.
[[nodiscard]] std::vector<SpherePoint> compositeRule(std::size_t dimension, int spheres);

/// For a posterior that is close to normal. The design is laid again, turned and fitted to the
/// moments that it gave, and the change is its error. Nothing if the density ends abruptly.
[[nodiscard]] std::optional<Design> coverWithComposite(Explorer &explorer, const Mode &mode);

} // namespace lacewing::runtime
