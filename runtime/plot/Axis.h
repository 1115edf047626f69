#pragma once
#include <string>
#include <vector>

namespace lacewing::runtime {

/// A closed stretch of an axis.
struct Extent {
  double low = 0;
  double high = 1;

  [[nodiscard]] double width() const { return high - low; }
  [[nodiscard]] bool holds(double value) const { return low <= value && value <= high; }
  /// 0 at `low` and 1 at `high`.
  [[nodiscard]] double shareOf(double value) const { return (value - low) / width(); }
  [[nodiscard]] double at(double share) const { return low + share * width(); }
  [[nodiscard]] Extent joined(Extent other) const;
  /// Longer at each end by this share of the width. A point becomes a stretch around it.
  [[nodiscard]] Extent padded(double share) const;
};

struct Tick {
  double value;
  std::string label;
};

/// The smallest of 1, 2 or 5 times a power of ten that is at least `least`.
[[nodiscard]] double roundStep(double least);

/// The multiples of the smallest round step that gives at most `most` ticks, with just the digits
/// that tell them apart. Two are preferred to one, whatever `most` is.
[[nodiscard]] std::vector<Tick> roundTicks(Extent extent, int most, bool whole = false);

} // namespace lacewing::runtime
