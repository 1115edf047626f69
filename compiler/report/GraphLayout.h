#pragma once
#include "compiler/report/Chart.h"

namespace lacewing::report {

/// A directed graph whose nodes lie in nested plates, to be drawn from the top down.
struct GraphLayout {
  struct Rectangle {
    Extent x;
    Extent y;

    [[nodiscard]] Point centre() const { return {x.at(0.5), y.at(0.5)}; }
    [[nodiscard]] bool holds(Point point) const { return x.holds(point.x) && y.holds(point.y); }
  };
  /// A node, or a plate. Item 0 is the plate around everything.
  struct Item {
    /// For a plate, the least that its label needs.
    double width;
    /// Empty for a node.
    std::vector<std::size_t> members;
    Rectangle place;
  };
  struct Edge {
    std::size_t from;
    std::size_t to;
  };
  /// A quadratic Bézier curve.
  struct Route {
    Point start;
    Point control;
    Point end;
  };

  std::vector<Item> items = std::vector<Item>(1);
  std::vector<Edge> edges;

  /// Returns the new item.
  std::size_t add(std::size_t plate, double width);
  /// Places the items so that nothing overlaps, with parents near and above their children.
  void arrange();
  /// From the border of one node to that of the other, bent if that avoids other nodes.
  [[nodiscard]] Route routeOf(Edge edge) const;
};

} // namespace lacewing::report
