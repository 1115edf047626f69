#include "runtime/diagnostics/Ranks.h"

#include "runtime/math/Limits.h"
#include "runtime/math/Special.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace lacewing::runtime {
namespace {

/// Divides the range of some draws evenly among integers of two digits, which keeps their order.
class CoarseKey {
public:
  static constexpr int kDigitBits = 11;
  static constexpr std::uint32_t kRadix = 1U << kDigitBits;

  explicit CoarseKey(std::span<const double> draws) {
    double most = -kInfinity;
    for (const double x : draws) {
      least = std::min(least, x);
      most = std::max(most, x);
    }
    scale = (kRadix * kRadix - 1) / (most - least);
  }
  /// If not, there are no keys: the draws are equal, or their range overflows.
  [[nodiscard]] bool exists() const { return isPositiveFinite(scale); }
  std::uint32_t operator()(double x) const {
    return static_cast<std::uint32_t>((x - least) * scale);
  }

private:
  double least = kInfinity;
  double scale;
};

/// Least-significant-digit radix sort.
void sortByKey(std::span<const double> draws, CoarseKey keyOf, std::span<IndexedDraw> sorted) {
  constexpr std::uint32_t kRadix = CoarseKey::kRadix;
  std::array<std::uint32_t, kRadix> low{}, high{};
  for (const double x : draws) {
    const std::uint32_t key = keyOf(x);
    ++low[key % kRadix];
    ++high[key / kRadix];
  }
  std::exclusive_scan(low.begin(), low.end(), low.begin(), 0U);
  std::exclusive_scan(high.begin(), high.end(), high.begin(), 0U);
  std::vector<std::uint32_t> order(draws.size());
  for (std::uint32_t i = 0; i < draws.size(); ++i)
    order[low[keyOf(draws[i]) % kRadix]++] = i;
  for (const std::uint32_t i : order)
    sorted[high[keyOf(draws[i]) / kRadix]++] = {draws[i], i};
}

double normalScore(double rank, std::size_t count) {
  return normalQuantile((rank - 0.375) / (count + 0.25));
}

/// The scores of ranks 1 to `count`. Every monitor of a fit has the same count, so they are kept.
std::span<const double> untiedScores(std::size_t count) {
  thread_local std::vector<double> scores;
  if (scores.size() != count) {
    scores.resize(count);
    for (std::size_t i = 0; 2 * i < count; ++i) {
      scores[i] = normalScore(i + 1.0, count);
      scores[count - 1 - i] = -scores[i];
    }
  }
  return scores;
}

} // namespace

std::vector<IndexedDraw> sortDraws(std::span<const double> draws) {
  std::vector<IndexedDraw> sorted(draws.size());
  const CoarseKey keyOf(draws);
  if (!keyOf.exists()) {
    for (std::uint32_t i = 0; i < draws.size(); ++i)
      sorted[i] = {draws[i], i};
    if (!std::ranges::is_sorted(draws))
      std::ranges::sort(sorted, {}, &IndexedDraw::value);
    return sorted;
  }
  sortByKey(draws, keyOf, sorted);
  // Only draws that share a key can still be out of order, and few do.
  for (auto next = sorted.begin();
       (next = std::ranges::is_sorted_until(next, sorted.end(), {}, &IndexedDraw::value)) !=
       sorted.end();) {
    const auto shares = [&, key = keyOf(next->value)](const IndexedDraw &draw) {
      return keyOf(draw.value) == key;
    };
    const auto first = std::find_if_not(std::reverse_iterator(next), sorted.rend(), shares).base();
    next = std::ranges::sort(first, std::find_if_not(next, sorted.end(), shares), {},
                             &IndexedDraw::value);
  }
  return sorted;
}

std::vector<IndexedDraw> foldDraws(std::span<const IndexedDraw> sorted, double centre) {
  // The farthest draw left is always at one of the two ends. Which one is a toss-up, so it is
  // picked by arithmetic and not by a branch.
  std::vector<IndexedDraw> folded(sorted.size());
  std::size_t low = 0;
  for (std::size_t left = sorted.size(); left-- > 0;) {
    const std::size_t lowIsFarther = centre - sorted[low].value > sorted[low + left].value - centre;
    const IndexedDraw &farthest = sorted[low + (left & (lowIsFarther - 1))];
    folded[left] = {std::abs(farthest.value - centre), farthest.index};
    low += lowIsFarther;
  }
  return folded;
}

double quantileOf(std::span<const IndexedDraw> sorted, double probability) {
  const double rank = 1 + (sorted.size() - 1) * probability;
  const double below = sorted[static_cast<std::size_t>(rank) - 1].value;
  const double above = sorted[static_cast<std::size_t>(std::ceil(rank)) - 1].value;
  const double share = rank - std::floor(rank);
  return below == above ? below : (1 - share) * below + share * above;
}

std::vector<double> normalScores(std::span<const IndexedDraw> sorted) {
  const std::span<const double> untied = untiedScores(sorted.size());
  std::vector<double> scores(sorted.size());
  for (std::size_t begin = 0, end = 1; begin < sorted.size(); begin = end++) {
    scores[sorted[begin].index] = untied[begin];
    while (end < sorted.size() && sorted[end].value == sorted[begin].value)
      ++end;
    if (end - begin == 1)
      continue;
    const double score = (end - begin) % 2 == 1
                             ? untied[(begin + end) / 2]
                             : normalScore((begin + end + 1) / 2.0, sorted.size());
    for (std::size_t i = begin; i < end; ++i)
      scores[sorted[i].index] = score;
  }
  return scores;
}

} // namespace lacewing::runtime
