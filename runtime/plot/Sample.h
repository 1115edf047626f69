#pragma once
#include "runtime/diagnostics/Ranks.h"
#include "runtime/plot/Axis.h"

#include <span>
#include <vector>

namespace lacewing::runtime {

/// Whether a value has a place on an axis, whose length must be finite too.
[[nodiscard]] inline bool isDrawable(double value) { return value > -1e300 && value < 1e300; }

/// Heights at equal steps from one end of `extent` to the other.
struct Curve {
  Extent extent;
  std::vector<double> heights;

  [[nodiscard]] double placeOf(std::size_t point) const {
    return extent.at(static_cast<double>(point) / (heights.size() - 1));
  }
};

/// Equal bins that fill `extent`. Heights are densities: for whole numbers, probabilities.
struct Histogram {
  Extent extent;
  std::vector<double> heights;

  [[nodiscard]] double edge(std::size_t bin) const {
    return extent.at(static_cast<double>(bin) / heights.size());
  }
};

/// The drawable values among some draws, in order. All but the first three members need one.
class Sample {
public:
  explicit Sample(std::span<const double> draws);
  explicit Sample(std::span<const std::vector<double>> chains);

  [[nodiscard]] bool empty() const { return sorted_.empty(); }
  /// An index counts the drawable draws before it, through one chain after another.
  [[nodiscard]] std::span<const IndexedDraw> sorted() const { return sorted_; }
  [[nodiscard]] std::size_t undrawable() const { return undrawable_; }

  [[nodiscard]] double quantile(double probability) const;
  [[nodiscard]] Extent range() const { return {sorted_.front().value, sorted_.back().value}; }
  [[nodiscard]] bool isWhole() const { return whole_; }
  /// Whether bars suit it better than a curve: it has whole numbers, or few different values.
  [[nodiscard]] bool isDiscrete() const;
  /// The range of the draws that lie within `reach` times its width of the central 95% interval,
  /// so that a heavy tail does not squeeze the rest into a line.
  [[nodiscard]] Extent bulk(double reach = 0.5) const;
  [[nodiscard]] std::size_t countIn(Extent extent) const { return within(extent).size(); }

  /// A Gaussian kernel estimate over the part of `view` that the draws span. No mass leaks past the
  /// extreme draws, and a local linear correction, kept positive, gives the right height at a
  /// bound.
  [[nodiscard]] Curve density(Extent view) const;
  /// The same over all of `extent`, as for one chain within the span of all.
  [[nodiscard]] Curve densityOver(Extent extent) const;
  /// At most about `most` bins that cover `view`. Each holds equally many whole numbers if the
  /// draws are whole.
  [[nodiscard]] Histogram histogram(Extent view, int most) const;

private:
  [[nodiscard]] std::span<const IndexedDraw> within(Extent extent) const;
  [[nodiscard]] double bandwidth() const;

  std::vector<IndexedDraw> sorted_;
  std::size_t undrawable_ = 0;
  bool whole_ = true;
};

} // namespace lacewing::runtime
