#pragma once
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace lacewing::runtime {

/// A Kolmogorov-Smirnov test that a right generator fails about once in 10,000 seeds. For counts,
/// `gap` is 1, the distance to the next smaller value.
template <typename Draw, typename Cdf>
testing::AssertionResult follows(Draw draw, Cdf cdf, double gap = 0, std::size_t count = 40'000) {
  std::vector<double> draws(count);
  std::ranges::generate(draws, draw);
  if (!std::ranges::all_of(draws, [](double x) { return std::isfinite(x); }))
    return testing::AssertionFailure() << "a draw is not finite";
  std::ranges::sort(draws);
  const double limit = 2.23 / std::sqrt(count);
  for (auto first = draws.begin(); first != draws.end();) {
    const auto last = std::upper_bound(first, draws.end(), *first);
    const double below = static_cast<double>(first - draws.begin()) / count;
    const double through = static_cast<double>(last - draws.begin()) / count;
    if (!(std::abs(cdf(*first - gap) - below) < limit && std::abs(cdf(*first) - through) < limit))
      return testing::AssertionFailure()
             << "the CDF at " << *first << " is " << through << ", not " << cdf(*first);
    first = last;
  }
  return testing::AssertionSuccess();
}

} // namespace lacewing::runtime
