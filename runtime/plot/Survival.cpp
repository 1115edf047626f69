#include "runtime/plot/Survival.h"

#include <algorithm>
#include <cmath>

namespace lacewing::runtime {

std::vector<SurvivalStep> kaplanMeier(std::span<const double> times,
                                      const std::vector<bool> &censored) {
  // At a tie, events come first: those censored then were still at risk.
  std::vector<std::pair<double, bool>> order;
  for (std::size_t k = 0; k < times.size(); ++k)
    if (!std::isnan(times[k]))
      order.emplace_back(times[k], censored[k]);
  std::ranges::sort(order);
  std::vector<SurvivalStep> steps;
  double survival = 1;
  for (std::size_t k = 0; k < order.size(); ++k) {
    if (order[k].second)
      continue;
    survival *= 1 - 1.0 / (order.size() - k);
    if (!steps.empty() && steps.back().time == order[k].first)
      steps.pop_back();
    steps.push_back({order[k].first, survival});
  }
  return steps;
}

} // namespace lacewing::runtime
