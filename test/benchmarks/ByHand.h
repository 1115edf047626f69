#pragma once
#include <cstdint>
#include <span>

namespace lacewing::benchmarks {

/// The log likelihood and effects' prior of poissonIid, with the gradient, in one AVX2 loop. The
/// position is alpha, beta, log tau, then the effects, whose number is a multiple of four.
double poissonByHand(std::span<const double> x, std::span<const std::int32_t> y,
                     std::span<const double> position, std::span<double> gradient);

} // namespace lacewing::benchmarks
