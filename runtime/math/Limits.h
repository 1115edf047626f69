#pragma once
#include <limits>

namespace lacewing::runtime {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

/// Both tests are false for NaN.
constexpr bool isPositiveFinite(double x) { return x > 0 && x < kInfinity; }
constexpr bool isProbability(double x) { return x >= 0 && x <= 1; }

} // namespace lacewing::runtime
