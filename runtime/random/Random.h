#pragma once
#include "runtime/random/Philox.h"

#include <array>
#include <cstdint>
#include <span>

namespace lacewing::runtime {

/// Random numbers addressed by seed, chain, iteration and kernel, so that what one kernel draws
/// never depends on how much another drew or on which thread ran it.
class Random {
public:
  /// Starts at iteration 0 and kernel 0.
  Random(std::uint64_t seed, std::uint32_t chain);

  /// Moves to the start of the independent stream with this address. Nothing is computed yet.
  void seek(std::uint64_t iteration, std::uint32_t kernel) {
    iteration_ = iteration;
    kernel_ = kernel;
    block_ = 0;
    next_ = end_ = 0;
  }

  std::uint64_t bits() {
    if (next_ == end_) [[unlikely]]
      refill();
    return words_[next_++];
  }

  /// Uniform on the open interval (0, 1).
  double uniform() { return (static_cast<std::int64_t>(bits() >> 12) + 0.5) * 0x1p-52; }
  double normal();
  double exponential();
  /// The same numbers as repeated calls of normal(), sooner.
  void fillNormal(std::span<double> out);

private:
  void refill();
  double normalOutsideCore(std::uint64_t word);

  std::uint64_t key_;
  std::uint64_t iteration_ = 0;
  std::uint64_t block_ = 0;
  std::uint32_t kernel_ = 0;
  std::uint32_t next_ = 0;
  std::uint32_t end_ = 0;
  std::array<std::uint64_t, 2 * kPhiloxBatch> words_{};
};

} // namespace lacewing::runtime
