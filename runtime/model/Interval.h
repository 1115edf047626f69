#pragma once
#include "runtime/math/Special.h"

#include <algorithm>
#include <cmath>

namespace lacewing::runtime {

/// The range of a real scalar, and the map onto it from the whole line: the identity, a shifted
/// exponential or a scaled logistic.
struct Interval {
  double lower = -INFINITY;
  double upper = INFINITY;

  struct Image {
    double value;
    double slope;
    double logSlope;
    double logSlopeGradient;
  };

  [[nodiscard]] bool unbounded() const { return std::isinf(lower) && std::isinf(upper); }

  [[nodiscard]] Image constrain(double u) const {
    if (unbounded())
      return {u, 1, 0, 0};
    if (std::isinf(lower) || std::isinf(upper)) {
      const double distance = std::exp(u);
      return std::isinf(upper) ? Image{lower + distance, distance, u, 1}
                               : Image{upper - distance, -distance, u, 1};
    }
    const double width = upper - lower;
    const double near = logistic(-std::abs(u));
    return {u < 0 ? lower + width * near : upper - width * near, width * near * (1 - near),
            std::log(width * (1 - near) * (1 - near)) - std::abs(u),
            std::copysign(1 - 2 * near, -u)};
  }

  [[nodiscard]] double unconstrain(double x) const {
    if (unbounded())
      return x;
    // A value on its bound stands for the nearest one that can be told from it.
    const auto logGap = [](double gap, double bound) {
      return std::log(std::max(gap, std::abs(bound) * 0x1p-53));
    };
    if (std::isinf(upper))
      return logGap(x - lower, lower);
    if (std::isinf(lower))
      return logGap(upper - x, upper);
    return logGap(x - lower, lower) - logGap(upper - x, upper);
  }
};

} // namespace lacewing::runtime
