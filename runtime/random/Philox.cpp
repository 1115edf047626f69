#include "runtime/random/Philox.h"

#include <immintrin.h>

namespace lacewing::runtime {
namespace {

/// Each 32-bit word of a block is held in 64 bits, the width of a product, so that no vector needs
/// shuffling. Whatever collects in the high half is ignored.
using Word = std::uint64_t;
using FourWords [[gnu::vector_size(32)]] = Word;
constexpr Word kLowHalf = 0xFFFFFFFF;

void multiplyLowHalf(Word &word, Word factor) { word = (word & kLowHalf) * factor; }

[[gnu::target("avx2")]] void multiplyLowHalf(FourWords &words, Word factor) {
  words = FourWords(_mm256_mul_epu32(__m256i(words), _mm256_set1_epi64x(factor)));
}

/// One block, or four side by side.
template <typename Words>
struct Block {
  void round(Word key, unsigned number) {
    Words first = a, second = c;
    multiplyLowHalf(first, 0xD2511F53);
    multiplyLowHalf(second, 0xCD9E8D57);
    a = second >> 32 ^ (b ^ (key + number * 0x9E3779B9));
    b = second;
    c = first >> 32 ^ (d ^ ((key >> 32) + number * 0xBB67AE85));
    d = first;
  }
  /// Leaves the output in a and c.
  void pack() {
    a = (a & kLowHalf) | b << 32;
    c = (c & kLowHalf) | d << 32;
  }

  Words a, b, c, d;
};

constexpr unsigned kRounds = 10;

[[gnu::target("avx2"), gnu::flatten]] void writeBatch(const PhiloxCounter &counter, Word key,
                                                      Word *out) {
  const FourWords zero{};
  const Block<FourWords> start{FourWords{0, 2, 1, 3} + counter[0], zero + counter[1],
                               zero + counter[2], zero + counter[3]};
  const auto store = [&](Block<FourWords> &block) {
    block.pack();
    const FourWords early = __builtin_shufflevector(block.a, block.c, 0, 4, 2, 6);
    const FourWords late = __builtin_shufflevector(block.a, block.c, 1, 5, 3, 7);
    __builtin_memcpy(out, &early, sizeof early);
    __builtin_memcpy(out + 4, &late, sizeof late);
    out += 8;
  };
  // Two groups at a time hide the latency of a multiplication.
  for (Word first = 0; first < kPhiloxBatch; first += 8) {
    Block<FourWords> one = start, other = start;
    one.a += first;
    other.a += first + 4;
#pragma GCC unroll 10
    for (unsigned number = 0; number < kRounds; ++number) {
      one.round(key, number);
      other.round(key, number);
    }
    store(one);
    store(other);
  }
}

} // namespace

[[gnu::flatten]] void philoxBlock(const PhiloxCounter &counter, Word key, std::span<Word, 2> out) {
  Block<Word> block{counter[0], counter[1], counter[2], counter[3]};
#pragma GCC unroll 10
  for (unsigned number = 0; number < kRounds; ++number)
    block.round(key, number);
  block.pack();
  out[0] = block.a;
  out[1] = block.c;
}

void philoxBatch(const PhiloxCounter &counter, Word key, std::span<Word, 2 * kPhiloxBatch> out) {
  if (__builtin_cpu_supports("avx2"))
    return writeBatch(counter, key, out.data());
  PhiloxCounter next = counter;
  for (std::size_t i = 0; i < kPhiloxBatch; ++i, ++next[0])
    philoxBlock(next, key, out.subspan(2 * i).first<2>());
}

} // namespace lacewing::runtime
