#pragma once
#include <span>
#include <vector>

namespace lacewing::runtime {

struct SurvivalStep {
  double time;
  /// The estimated probability of exceeding `time`.
  double survival;
};

/// The product-limit estimate, with a step at each time that is not censored. A censored value is
/// one known only to exceed its time.
[[nodiscard]] std::vector<SurvivalStep> kaplanMeier(std::span<const double> times,
                                                    const std::vector<bool> &censored);

} // namespace lacewing::runtime
