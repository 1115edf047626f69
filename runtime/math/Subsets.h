#pragma once
#include <span>
#include <vector>

namespace lacewing::runtime {

/// The subsets of some items, each weighted by the product of the weights of its members.
class WeightedSubsets {
public:
  /// For subsets of up to `most` items.
  WeightedSubsets(std::span<const double> weights, std::size_t most);

  /// The log of the total weight of the subsets of `size` among the first `items`.
  [[nodiscard]] double logTotal(std::size_t items, std::size_t size) const {
    return table[items * width + size];
  }

private:
  std::size_t width;
  std::vector<double> table;
};

} // namespace lacewing::runtime
