#include "runtime/random/Philox.h"

namespace lacewing::runtime {
namespace {

[[gnu::always_inline]] inline void writeBlock(std::uint32_t a, std::uint32_t b, std::uint32_t c,
                                              std::uint32_t d, std::uint64_t key,
                                              std::uint64_t *out) {
  auto keyLow = static_cast<std::uint32_t>(key);
  auto keyHigh = static_cast<std::uint32_t>(key >> 32);
#pragma GCC unroll 10
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * a;
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * c;
    a = static_cast<std::uint32_t>(second >> 32) ^ b ^ keyLow;
    b = static_cast<std::uint32_t>(second);
    c = static_cast<std::uint32_t>(first >> 32) ^ d ^ keyHigh;
    d = static_cast<std::uint32_t>(first);
    keyLow += 0x9E3779B9;
    keyHigh += 0xBB67AE85;
  }
  out[0] = a | std::uint64_t{b} << 32;
  out[1] = c | std::uint64_t{d} << 32;
}

[[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]] void
writeBatch(PhiloxCounter counter, std::uint64_t key, std::uint64_t *out) {
  for (std::uint32_t i = 0; i < kPhiloxBatch; ++i)
    writeBlock(counter[0] + i, counter[1], counter[2], counter[3], key, out + std::size_t{2} * i);
}

} // namespace

void philoxBlock(const PhiloxCounter &counter, std::uint64_t key, std::span<std::uint64_t, 2> out) {
  writeBlock(counter[0], counter[1], counter[2], counter[3], key, out.data());
}

void philoxBatch(const PhiloxCounter &counter, std::uint64_t key,
                 std::span<std::uint64_t, 2 * kPhiloxBatch> out) {
  writeBatch(counter, key, out.data());
}

} // namespace lacewing::runtime
