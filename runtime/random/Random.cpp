#include "runtime/random/Random.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lacewing::runtime {
namespace {

/// A stream's first blocks are made one at a time, since many kernels need no more.
constexpr std::uint64_t kSingleBlocks = 4;

double bell(double x) { return std::exp(-0.5 * x * x); }

/// Layers of equal area that cover the normal curve, from Marsaglia and Tsang (2000), "The ziggurat
/// method for generating random variables". Layer i reaches out to widths[i] and lies between
/// heights[i] and heights[i + 1]. The overhang of layer 0 stands for the tail.
struct Ziggurat {
  static constexpr std::size_t kLayers = 256;
  static constexpr double kTailStart = 3.6541528853610088;

  Ziggurat() noexcept {
    const double tailArea =
        std::sqrt(std::numbers::pi / 2) * std::erfc(kTailStart / std::numbers::sqrt2);
    const double area = kTailStart * bell(kTailStart) + tailArea;
    widths[0] = area / bell(kTailStart);
    for (std::size_t i = 1; i < kLayers; ++i) {
      heights[i] = heights[i - 1] + area / widths[i - 1];
      widths[i] = std::sqrt(-2 * std::log(heights[i]));
    }
    heights[kLayers] = 1;
  }

  /// The low bits of a word choose the layer, and the high bits a signed point across it.
  static std::size_t layer(std::uint64_t word) { return word % kLayers; }
  [[nodiscard]] double point(std::uint64_t word) const {
    return static_cast<double>(static_cast<std::int64_t>(word) >> 11) * 0x1p-52 *
           widths[layer(word)];
  }
  /// Whether the point is under the curve at every height of its layer, as 98.5% are.
  [[nodiscard]] bool inCore(std::uint64_t word) const {
    return std::abs(point(word)) < widths[layer(word) + 1];
  }

  std::array<double, kLayers + 1> widths{}, heights{};
};

const Ziggurat kZiggurat;

/// Hashes the seed, so that neighbouring seeds share no chains.
std::uint64_t keyOf(std::uint64_t seed, std::uint32_t chain) {
  std::array<std::uint64_t, 2> hash{};
  philoxBlock({chain, 0, 0, 0}, seed, hash);
  return hash[0];
}

} // namespace

Random::Random(std::uint64_t seed, std::uint32_t chain) : key_(keyOf(seed, chain)) {}

void Random::refill() {
  const PhiloxCounter counter{static_cast<std::uint32_t>(block_), kernel_,
                              static_cast<std::uint32_t>(iteration_),
                              static_cast<std::uint32_t>(iteration_ >> 32)};
  // The counter is full, so a stream of over 2^32 blocks carries into the key.
  const std::uint64_t key = key_ + (block_ >> 32);
  next_ = 0;
  if (block_ < kSingleBlocks) {
    philoxBlock(counter, key, std::span(words_).first<2>());
    end_ = 2;
  } else {
    philoxBatch(counter, key, words_);
    end_ = words_.size();
  }
  block_ += end_ / 2;
}

double Random::exponential() { return -std::log(uniform()); }

double Random::normal() {
  const std::uint64_t word = bits();
  return kZiggurat.inCore(word) ? kZiggurat.point(word) : normalOutsideCore(word);
}

double Random::normalOutsideCore(std::uint64_t word) {
  const std::size_t layer = Ziggurat::layer(word);
  const double x = kZiggurat.point(word);
  if (layer > 0) {
    const double height =
        std::lerp(kZiggurat.heights[layer], kZiggurat.heights[layer + 1], uniform());
    return height < bell(x) ? x : normal();
  }
  while (true) {
    const double excess = exponential() / Ziggurat::kTailStart;
    if (2 * exponential() > excess * excess)
      return std::copysign(Ziggurat::kTailStart + excess, x);
  }
}

void Random::fillNormal(std::span<double> out) {
  std::size_t filled = 0;
  while (filled < out.size()) {
    // A run of buffered words that land in the core needs no calls and no bookkeeping.
    const std::size_t limit = std::min<std::size_t>(end_ - next_, out.size() - filled);
    const std::uint64_t *words = words_.data() + next_;
    std::size_t run = 0;
    for (; run < limit && kZiggurat.inCore(words[run]); ++run)
      out[filled + run] = kZiggurat.point(words[run]);
    next_ += run;
    filled += run;
    if (filled < out.size())
      out[filled++] = normal();
  }
}

} // namespace lacewing::runtime
