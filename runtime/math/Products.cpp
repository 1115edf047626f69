#include "runtime/math/Products.h"

#include "runtime/math/Lanes.h"

#include <cfloat>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace lacewing::runtime {

LACEWING_VECTORISED void multiplyEach(std::span<double> x, std::span<const double> a) {
  for (std::size_t k = 0; k < x.size(); ++k)
    x[k] *= a[k];
}

LACEWING_VECTORISED void addProducts(std::span<double> y, double factor, std::span<const double> a,
                                     std::span<const double> b) {
  for (std::size_t k = 0; k < y.size(); ++k)
    y[k] += factor * a[k] * b[k];
}

// Exponents are added as integers, and mantissas multiplied.
LACEWING_VECTORISED double logOfProduct(std::span<const double> x) {
  using Bits [[gnu::vector_size(32)]] = std::uint64_t;
  constexpr std::uint64_t kBias = 1023, kMantissa = (std::uint64_t(1) << 52) - 1;
  Lanes product{1, 1, 1, 1};
  Bits exponents{};
  Bits valid = ~Bits{};
  const auto split = [&](Lanes &values) LACEWING_INLINE_LAMBDA {
    valid &= Bits(values >= DBL_MIN) & Bits(values <= DBL_MAX);
    exponents += (Bits(values) >> 52) - kBias;
    values = Lanes((Bits(values) & kMantissa) | (kBias << 52));
  };
  for (std::size_t k = 0; k < x.size(); k += kLaneCount) {
    Lanes values;
    if (k + kLaneCount <= x.size())
      values = lanesAt(&x[k]);
    else
      values = Lanes{x[k], k + 1 < x.size() ? x[k + 1] : 1, k + 2 < x.size() ? x[k + 2] : 1, 1};
    split(values);
    product *= values;
    if (k % 512 == 0)
      split(product);
  }
  if ((valid[0] & valid[1] & valid[2] & valid[3]) == 0)
    return NAN;
  const auto exponent = std::int64_t(exponents[0] + exponents[1] + exponents[2] + exponents[3]);
  return std::log((product[0] * product[1]) * (product[2] * product[3])) +
         static_cast<double>(exponent) * std::numbers::ln2;
}

} // namespace lacewing::runtime
