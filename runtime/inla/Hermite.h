#pragma once
#include <vector>

namespace lacewing::runtime {

/// A Gauss-Hermite rule for a standard normal. The first node is zero.
struct HermiteRule {
  std::vector<double> nodes;
  std::vector<double> weights;
};

inline constexpr int kFinestRule = 4;
/// With 5, 9, 17, 33 and 65 nodes.
[[nodiscard]] const HermiteRule &hermiteRule(int level);

} // namespace lacewing::runtime
