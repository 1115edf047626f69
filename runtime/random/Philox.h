#pragma once
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

/// The Philox4x32-10 generator of Salmon, Moraes, Dror and Shaw (2011), "Parallel random numbers:
/// as easy as 1, 2, 3": a keyed bijection from a counter to a block of 128 random bits.
namespace lacewing::runtime {

using PhiloxCounter = std::array<std::uint32_t, 4>;
inline constexpr std::size_t kPhiloxBatch = 32;

/// Writes the block of `counter`. Keys and output words hold the earlier 32 bits in their low half.
void philoxBlock(const PhiloxCounter &counter, std::uint64_t key, std::span<std::uint64_t, 2> out);

/// Writes the blocks of `counter` and of its successors in element 0, with vector instructions.
void philoxBatch(const PhiloxCounter &counter, std::uint64_t key,
                 std::span<std::uint64_t, 2 * kPhiloxBatch> out);

} // namespace lacewing::runtime
