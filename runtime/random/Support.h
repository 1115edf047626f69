#pragma once
#include "runtime/math/Limits.h"

#include <algorithm>
#include <limits>

/// Moves a draw that has rounded to the edge of an open support back inside. NaN stays NaN.
namespace lacewing::runtime {

inline double keepPositive(double x) { return std::max(x, std::numeric_limits<double>::min()); }
inline double keepInUnitInterval(double x) { return std::min(keepPositive(x), 1 - kEpsilon / 2); }

} // namespace lacewing::runtime
