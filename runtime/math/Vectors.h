#pragma once
#include <span>

/// Arithmetic on long vectors at the processor's width. The first operand gives the length.
namespace lacewing::runtime {

[[nodiscard]] double dot(std::span<const double> a, std::span<const double> b);
/// y += factor x
void addMultiple(std::span<double> y, double factor, std::span<const double> x);
void scale(std::span<double> x, double factor);
/// Replaces each element by its exponential.
void exponentiate(std::span<double> x);
void takeLogarithms(std::span<double> x);

} // namespace lacewing::runtime
