#pragma once
#include "runtime/model/Interval.h"
#include "runtime/random/Random.h"

#include <string_view>

namespace lacewing::runtime {

/// Exponential families, whose log density is a * s(x) + b * t(x) for these statistics s and t.
enum class Family {
  Normal,    ///< x, x²
  Gamma,     ///< log x, x
  Beta,      ///< log x, log(1 - x)
  Dirichlet, ///< log x of each share
  Wishart,   ///< each element of X, log det X
};

[[nodiscard]] std::string_view nameOf(Family family);

/// A draw from a scalar family, truncated to `interval`. Coefficients that are proper only thanks
/// to the truncation (a gamma with a negative rate, say) get one slice step from `current` instead.
/// NaN if the distribution is improper.
[[nodiscard]] double drawScalar(Family family, double a, double b, Interval interval,
                                double current, Random &random);

} // namespace lacewing::runtime
