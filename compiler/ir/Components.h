#pragma once
#include <vector>

namespace lacewing::ir {

struct Component {
  std::vector<int> vertices;
  /// It has several vertices, or one that needs itself.
  bool cyclic = false;
};

/// The strongly connected components of a graph, each after those that it needs (Tarjan 1972).
[[nodiscard]] std::vector<Component> components(const std::vector<std::vector<int>> &needs);

} // namespace lacewing::ir
