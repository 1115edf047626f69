#include "compiler/ir/Components.h"

#include <algorithm>
#include <limits>

namespace lacewing::ir {

std::vector<Component> components(const std::vector<std::vector<int>> &needs) {
  constexpr int kUnseen = -1;
  constexpr int kDone = std::numeric_limits<int>::max();
  struct Visit {
    int vertex;
    int depth; ///< in `open`
    std::size_t nextEdge = 0;
  };
  std::vector<int> lowest(needs.size(), kUnseen);
  std::vector<int> open;
  std::vector<Visit> path;
  std::vector<Component> found;
  const auto enter = [&](int vertex) {
    lowest[vertex] = static_cast<int>(open.size());
    path.push_back({vertex, lowest[vertex]});
    open.push_back(vertex);
  };
  for (int root = 0; root < std::ssize(needs); ++root) {
    if (lowest[root] == kUnseen)
      enter(root);
    while (!path.empty()) {
      Visit &visit = path.back();
      const std::vector<int> &edges = needs[visit.vertex];
      if (visit.nextEdge < edges.size()) {
        const int next = edges[visit.nextEdge];
        if (lowest[next] == kUnseen) {
          enter(next);
          continue;
        }
        lowest[visit.vertex] = std::min(lowest[visit.vertex], lowest[next]);
        ++visit.nextEdge;
        continue;
      }
      if (lowest[visit.vertex] == visit.depth) {
        Component component{{open.begin() + visit.depth, open.end()}};
        component.cyclic =
            component.vertices.size() > 1 || std::ranges::count(edges, visit.vertex) > 0;
        std::ranges::sort(component.vertices);
        for (const int vertex : component.vertices)
          lowest[vertex] = kDone;
        open.resize(visit.depth);
        found.push_back(std::move(component));
      }
      path.pop_back();
    }
  }
  return found;
}

} // namespace lacewing::ir
