#pragma once
#include <cstdint>
#include <random>
#include <vector>

/// The graphs of precision matrices that models commonly have.
namespace lacewing::shapes {

struct Shape {
  std::int32_t order = 0;
  std::vector<std::pair<std::int32_t, std::int32_t>> links;

  /// Adds variables that are each linked to a share of those before.
  [[nodiscard]] Shape bordered(int count, double share = 1) const {
    Shape result = *this;
    std::mt19937 engine(1);
    for (; result.order < order + count; ++result.order)
      for (int j = 0; j < result.order; ++j)
        if (std::bernoulli_distribution(share)(engine))
          result.links.emplace_back(result.order, j);
    return result;
  }

  /// Adds a variable that is linked to each.
  [[nodiscard]] Shape withLeaves() const {
    Shape result{2 * order, links};
    for (int i = 0; i < order; ++i)
      result.links.emplace_back(i, order + i);
    return result;
  }
};

inline Shape blocks(int count, int width) {
  Shape shape{count * width};
  for (int i = 0; i < shape.order; ++i)
    for (int j = i - count; j >= 0; j -= count)
      shape.links.emplace_back(i, j);
  return shape;
}

inline Shape band(int order, int width) {
  Shape shape{order};
  for (int i = 0; i < order; ++i)
    for (int j = std::max(0, i - width); j < i; ++j)
      shape.links.emplace_back(i, j);
  return shape;
}

inline Shape lattice(int side) {
  Shape shape{side * side};
  for (int i = 0; i < shape.order; ++i) {
    if (i % side > 0)
      shape.links.emplace_back(i, i - 1);
    if (i >= side)
      shape.links.emplace_back(i, i - side);
  }
  return shape;
}

/// With repeats and loops.
inline Shape scattered(int order, int links) {
  Shape shape{order};
  std::mt19937 engine(1);
  for (int k = 0; k < links; ++k) {
    const auto i = static_cast<int>(engine() % order);
    shape.links.emplace_back(i, engine() % order);
  }
  return shape;
}

} // namespace lacewing::shapes
