#include "runtime/mcmc/CountSeries.h"

#include "runtime/math/Lanes.h"
#include "runtime/math/Limits.h"

#include <cmath>

namespace lacewing::runtime {
namespace {

constexpr double kNegligibleTail = 1e-14;
constexpr double kLargeSum = 1e100;

/// For four counts, with k the excess over the least value and t its weight relative to the first.
struct Partial {
  /// Those of t and of k t, in units of kLargeSum to the power `scale`.
  Lanes sum;
  Lanes moment;
  Lanes scale;
  /// The first k at which `sum` reached `goal`, if that is given.
  Lanes reached;
};

/// Returns false if it needs too many terms.
LACEWING_VECTORISED bool addUp(const double *packed, std::size_t aboveCount, std::size_t belowCount,
                               const Lanes &growth, const Partial *goal, Partial &out) {
  const Lanes zero{};
  const Lanes one = zero + 1;
  Lanes term = one, sum = one, moment = zero, scale = zero, reached = zero;
  for (double k = 0; k < CountSeries::kMostTerms;) {
    Lanes ratio;
    for (int turn = 0; turn < 4; ++turn) {
      if (goal)
        reached +=
            ((scale < goal->scale) | ((scale == goal->scale) & (sum < goal->sum))) & (term > 0)
                ? one
                : zero;
      Lanes above = growth, below = one;
      const double *factor = packed + kLaneCount;
      for (std::size_t f = 0; f < aboveCount; ++f, factor += 2 * kLaneCount)
        above *= lanesAt(factor) + k * lanesAt(factor + kLaneCount);
      for (std::size_t f = 0; f < belowCount; ++f, factor += 2 * kLaneCount)
        below *= lanesAt(factor) + k * lanesAt(factor + kLaneCount);
      ratio = k < lanesAt(packed) ? above / below : zero;
      ++k;
      term *= ratio;
      sum += term;
      moment += k * term;
    }
    const Lanes shrink = sum > kLargeSum ? one / kLargeSum : one;
    scale += sum > kLargeSum ? one : zero;
    sum *= shrink;
    moment *= shrink;
    term *= shrink;
    term = term * ratio > kNegligibleTail * (1 - ratio) * sum ? term : zero;
    if (!(sumOf(term) > 0)) {
      out = {sum, moment, scale, reached};
      return true;
    }
  }
  return false;
}

void fillGrowth(const double *slopes, std::size_t count, Lanes &growth) {
  for (std::size_t lane = 0; lane < kLaneCount; ++lane)
    growth[lane] = lane < count ? std::exp(slopes[lane]) : 0;
}

} // namespace

CountSeries::CountSeries(std::vector<Count> all) : counts(std::move(all)) {
  for (const Count &count : counts) {
    aboveCount = std::max(aboveCount, count.above.size());
    belowCount = std::max(belowCount, count.below.size());
  }
  const std::size_t stride = kLaneCount * (1 + 2 * factorCount());
  packed.resize(paddedToLanes(size()) / kLaneCount * stride);
  for (std::size_t k = 0; k < size(); ++k) {
    std::vector<Factor> factors = counts[k].above;
    factors.resize(aboveCount);
    factors.insert(factors.end(), counts[k].below.begin(), counts[k].below.end());
    factors.resize(factorCount());
    double *lane = &packed[k / kLaneCount * stride + k % kLaneCount];
    *lane = counts[k].most - counts[k].least;
    for (const Factor &factor : factors) {
      *(lane += kLaneCount) = factor.start;
      *(lane += kLaneCount) = factor.step;
    }
  }
}

double CountSeries::sum(double *slopes) const {
  double total = 0;
  for (std::size_t first = 0; first < size(); first += kLaneCount) {
    const std::size_t width = std::min(kLaneCount, size() - first);
    Lanes growth;
    Partial series;
    fillGrowth(slopes + first, width, growth);
    if (!addUp(&packed[first * (1 + 2 * factorCount())], aboveCount, belowCount, growth, nullptr,
               series))
      return -kInfinity;
    for (std::size_t lane = 0; lane < width; ++lane) {
      const double least = counts[first + lane].least;
      total += (least == 0 ? 0 : least * slopes[first + lane]) + std::log(series.sum[lane]) +
               series.scale[lane] * std::log(kLargeSum);
      slopes[first + lane] = least + series.moment[lane] / series.sum[lane];
    }
  }
  return total;
}

void CountSeries::draw(const double *slopes, State &state) const {
  for (std::size_t first = 0; first < size(); first += kLaneCount) {
    const std::size_t width = std::min(kLaneCount, size() - first);
    const double *factors = &packed[first * (1 + 2 * factorCount())];
    Lanes growth;
    Partial goal;
    Partial series;
    fillGrowth(slopes + first, width, growth);
    if (!addUp(factors, aboveCount, belowCount, growth, nullptr, goal))
      continue;
    for (std::size_t lane = 0; lane < width; ++lane) {
      goal.sum[lane] *= state.random.uniform();
      if (goal.sum[lane] < 1 && goal.scale[lane] > 0) {
        goal.sum[lane] *= kLargeSum;
        goal.scale[lane] -= 1;
      }
    }
    addUp(factors, aboveCount, belowCount, growth, &goal, series);
    for (std::size_t lane = 0; lane < width; ++lane) {
      const Count &count = counts[first + lane];
      state[count.cell] = std::min(count.least + series.reached[lane], count.most);
    }
  }
}

} // namespace lacewing::runtime
