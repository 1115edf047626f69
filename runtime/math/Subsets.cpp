#include "runtime/math/Subsets.h"

#include "runtime/math/Limits.h"
#include "runtime/math/Special.h"

#include <algorithm>
#include <cmath>

namespace lacewing::runtime {

WeightedSubsets::WeightedSubsets(std::span<const double> weights, std::size_t most)
    : width(most + 1), table((weights.size() + 1) * width, -kInfinity) {
  table[0] = 0;
  for (std::size_t item = 0; item < weights.size(); ++item) {
    const double logWeight = std::log(weights[item]);
    for (std::size_t size = 0; size <= most; ++size) {
      const double without = logTotal(item, size);
      const double with = size > 0 ? logWeight + logTotal(item, size - 1) : -kInfinity;
      table[(item + 1) * width + size] =
          with == -kInfinity ? without
                             : std::max(with, without) + softplus(-std::abs(with - without));
    }
  }
}

} // namespace lacewing::runtime
