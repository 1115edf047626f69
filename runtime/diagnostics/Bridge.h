#pragma once
#include "runtime/diagnostics/Predictive.h"
#include "runtime/random/Random.h"

#include <functional>
#include <vector>

namespace lacewing::runtime {

/// The log of the integral of exp(logDensity) over all of real space, from draws of that
/// distribution, by chain. The error is its Monte Carlo sd, and nears 1 where the method fails.
///
/// This is the optimal bridge of Meng and Wong (1996) between a standard normal and the target,
/// standardised and made symmetric (Warp-III of Meng and Schilling 2002). Each half of the draws is
/// standardised by the moments of the other.
[[nodiscard]] Estimate
bridgeSample(const std::vector<std::vector<std::vector<double>>> &chains,
             const std::function<double(std::span<const double>)> &logDensity, Random &random);

} // namespace lacewing::runtime
