#pragma once
// Each plot is lines of text that end in a newline. None is wider than the window, and they leave
// a row for the prompt in a window of ten rows or more. The last line counts series left out.
#include "runtime/output/Series.h"
#include "runtime/plot/Window.h"

#include <span>
#include <string>

namespace lacewing::runtime {

/// Chains lie over one another in colour, and side by side without it.
[[nodiscard]] std::string plotTrace(std::span<const Series> series, const Window &window);
/// In colour, a continuous series has a curve for each chain.
[[nodiscard]] std::string plotDensity(std::span<const Series> series, const Window &window);
[[nodiscard]] std::string plotAutocorrelation(std::span<const Series> series, const Window &window);
[[nodiscard]] std::string plotRanks(std::span<const Series> series, const Window &window);
[[nodiscard]] std::string plotPairs(std::span<const Series> series, const Window &window);
/// Medians with central 50% and 95% intervals, on one axis.
[[nodiscard]] std::string plotIntervals(std::span<const Series> series, const Window &window);

} // namespace lacewing::runtime
