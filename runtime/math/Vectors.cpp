#include "runtime/math/Vectors.h"

#include "runtime/math/Lanes.h"

// Tells the compiler of the vector forms in glibc's libmvec.
extern "C" [[gnu::simd("notinbranch")]] double exp(double) noexcept; // NOLINT
extern "C" [[gnu::simd("notinbranch")]] double log(double) noexcept; // NOLINT

namespace lacewing::runtime {

LACEWING_VECTORISED double dot(std::span<const double> a, std::span<const double> b) {
  Lanes even{}, odd{};
  std::size_t i = 0;
  for (; i + 2 * kLaneCount <= a.size(); i += 2 * kLaneCount) {
    even += lanesAt(&a[i]) * lanesAt(&b[i]);
    odd += lanesAt(&a[i + kLaneCount]) * lanesAt(&b[i + kLaneCount]);
  }
  double sum = sumOf(even + odd);
  for (; i < a.size(); ++i)
    sum += a[i] * b[i];
  return sum;
}

LACEWING_VECTORISED void addMultiple(std::span<double> y, double factor,
                                     std::span<const double> x) {
  for (std::size_t i = 0; i < y.size(); ++i)
    y[i] += factor * x[i];
}

LACEWING_VECTORISED void scale(std::span<double> x, double factor) {
  for (double &value : x)
    value *= factor;
}

LACEWING_VECTORISED void exponentiate(std::span<double> x) {
  for (double &value : x)
    value = exp(value);
}

LACEWING_VECTORISED void takeLogarithms(std::span<double> x) {
  for (double &value : x)
    value = log(value);
}

} // namespace lacewing::runtime
