#include "test/benchmarks/ByHand.h"

#include <immintrin.h>

#include <cmath>
#include <numbers>

namespace lacewing::benchmarks {
namespace {

/// Taylor's series to the tenth power, after reduction by log 2.
[[gnu::target("avx2,fma")]] inline __m256d exponential(__m256d x) {
  constexpr double kRounder = 0x1.8p52 + 1023;
  x = _mm256_min_pd(_mm256_set1_pd(710), _mm256_max_pd(_mm256_set1_pd(-709), x));
  const __m256d rounded =
      _mm256_fmadd_pd(x, _mm256_set1_pd(std::numbers::log2e), _mm256_set1_pd(kRounder));
  const __m256d n = rounded - kRounder;
  const __m256d r = x - n * 0x1.62e42fefa38p-1 - n * 0x1.ef35793c7673p-45;
  const __m256d q = r * r;
  const __m256d even =
      ((((q * (1.0 / 3628800) + 1.0 / 40320) * q + 1.0 / 720) * q + 1.0 / 24) * q + 0.5) * q + 1;
  const __m256d odd = (((q * (1.0 / 362880) + 1.0 / 5040) * q + 1.0 / 120) * q + 1.0 / 6) * q + 1;
  return (odd * r + even) *
         _mm256_castsi256_pd(_mm256_slli_epi64(_mm256_castpd_si256(rounded), 52));
}

[[gnu::target("avx2,fma")]] inline double sumOf(__m256d lanes) {
  return lanes[0] + lanes[1] + lanes[2] + lanes[3];
}

} // namespace

[[gnu::target("avx2,fma")]] double poissonByHand(std::span<const double> x,
                                                 std::span<const std::int32_t> y,
                                                 std::span<const double> position,
                                                 std::span<double> gradient) {
  const double alpha = position[0];
  const double beta = position[1];
  const double tau = std::exp(position[2]);
  __m256d value = _mm256_setzero_pd();
  __m256d residuals = value;
  __m256d products = value;
  __m256d squares = value;
  for (std::size_t i = 0; i < x.size(); i += 4) {
    const __m256d covariate = _mm256_loadu_pd(&x[i]);
    const __m256d effect = _mm256_loadu_pd(&position[3 + i]);
    const __m256d count =
        _mm256_cvtepi32_pd(_mm_loadu_si128(reinterpret_cast<const __m128i *>(&y[i])));
    const __m256d eta = covariate * beta + alpha + effect;
    const __m256d mean = exponential(eta);
    value += count * eta - mean;
    residuals += count - mean;
    products += (count - mean) * covariate;
    squares += effect * effect;
    _mm256_storeu_pd(&gradient[3 + i], count - mean - effect * tau);
  }
  const double half = 0.5 * static_cast<double>(x.size());
  gradient[0] = sumOf(residuals);
  gradient[1] = sumOf(products);
  gradient[2] = half - 0.5 * tau * sumOf(squares);
  return sumOf(value) + half * position[2] - 0.5 * tau * sumOf(squares);
}

} // namespace lacewing::benchmarks
