#pragma once
#include <cstddef>

/// Compiles a function both for baseline x86-64 and for AVX2 with FMA; the loader picks one.
#ifdef __clang__ // it fails to emit templates that only such versions use
#define LACEWING_VECTORISED
#else
#define LACEWING_VECTORISED [[gnu::target_clones("arch=x86-64-v3", "default")]]
#endif
/// For the helpers of such a function, which would otherwise be compiled for the baseline alone.
#define LACEWING_INLINE [[gnu::always_inline]] inline
#define LACEWING_INLINE_LAMBDA __attribute__((always_inline))

namespace lacewing::runtime {

/// Four doubles that are computed on at once. Loops with sums spell their vectors out, because the
/// compiler may not reorder additions. Passed by reference, as the two clones' conventions differ.
using Lanes [[gnu::vector_size(32), gnu::aligned(8), gnu::may_alias]] = double;
inline constexpr std::size_t kLaneCount = 4;

constexpr std::size_t paddedToLanes(std::size_t count) {
  return (count + kLaneCount - 1) / kLaneCount * kLaneCount;
}

inline Lanes &lanesAt(double *first) { return *reinterpret_cast<Lanes *>(first); }
inline const Lanes &lanesAt(const double *first) { return *reinterpret_cast<const Lanes *>(first); }
inline double sumOf(const Lanes &lanes) { return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]); }

} // namespace lacewing::runtime
