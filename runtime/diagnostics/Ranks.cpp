#include "runtime/diagnostics/Ranks.h"

#include "runtime/math/Special.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace lacewing::runtime {
namespace {

struct KeyedIndex {
  std::uint32_t key;
  std::uint32_t index;
};

/// An integer that orders values as single precision does.
std::uint32_t coarseKey(double value) {
  const auto bits = std::bit_cast<std::int32_t>(static_cast<float>(value));
  return static_cast<std::uint32_t>(bits ^ (bits >> 31 | INT32_MIN));
}

/// Least-significant-digit radix sort.
void sortByKey(std::vector<KeyedIndex> &items) {
  constexpr int kDigitBits = 11;
  constexpr std::uint32_t kRadix = 1U << kDigitBits;
  std::vector<KeyedIndex> moved(items.size());
  for (int shift = 0; shift < 32; shift += kDigitBits) {
    std::array<std::uint32_t, kRadix> starts{};
    for (const KeyedIndex &item : items)
      ++starts[(item.key >> shift) % kRadix];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    for (const KeyedIndex &item : items)
      moved[starts[(item.key >> shift) % kRadix]++] = item;
    items.swap(moved);
  }
}

/// Calls visit(begin, end) for each maximal run of items whose `member` is equal.
template <typename Items, typename Member, typename Visit>
void forEachRun(const Items &items, Member member, Visit visit) {
  for (std::size_t begin = 0, end = 0; begin < items.size(); begin = end) {
    end = begin + 1;
    while (end < items.size() && items[end].*member == items[begin].*member)
      ++end;
    visit(begin, end);
  }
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
  // Taken relative to one of them, few different draws share a key, whatever their location.
  const double origin = !draws.empty() && std::isfinite(draws.back()) ? draws.back() : 0;
  std::vector<KeyedIndex> order(draws.size());
  for (std::uint32_t i = 0; i < draws.size(); ++i)
    order[i] = {coarseKey(draws[i] - origin), i};
  sortByKey(order);

  std::vector<IndexedDraw> sorted(draws.size());
  for (std::size_t i = 0; i < draws.size(); ++i)
    sorted[i] = {draws[order[i].index], order[i].index};
  forEachRun(order, &KeyedIndex::key, [&](std::size_t begin, std::size_t end) {
    const auto run = std::span(sorted).subspan(begin, end - begin);
    if (!std::ranges::is_sorted(run, {}, &IndexedDraw::value))
      std::ranges::sort(run, {}, &IndexedDraw::value);
  });
  return sorted;
}

std::vector<IndexedDraw> foldDraws(std::span<const IndexedDraw> sorted, double centre) {
  // The farthest draw left is always at one of the two ends.
  std::vector<IndexedDraw> folded(sorted.size());
  std::size_t low = 0;
  for (std::size_t left = sorted.size(); left-- > 0;) {
    const bool lowIsFarther = centre - sorted[low].value > sorted[low + left].value - centre;
    const IndexedDraw &farthest = sorted[low + (lowIsFarther ? 0 : left)];
    folded[left] = {std::abs(farthest.value - centre), farthest.index};
    low += lowIsFarther ? 1 : 0;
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
  forEachRun(sorted, &IndexedDraw::value, [&](std::size_t begin, std::size_t end) {
    const double score = (end - begin) % 2 == 1
                             ? untied[(begin + end) / 2]
                             : normalScore((begin + end + 1) / 2.0, sorted.size());
    for (std::size_t i = begin; i < end; ++i)
      scores[sorted[i].index] = score;
  });
  return scores;
}

} // namespace lacewing::runtime
