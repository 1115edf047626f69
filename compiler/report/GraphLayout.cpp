#include "compiler/report/GraphLayout.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace lacewing::report {
namespace {

using Item = GraphLayout::Item;
using Edge = GraphLayout::Edge;

constexpr double kNodeHeight = 40;
constexpr double kItemGap = 18;
constexpr double kPlateMargin = 10;
constexpr double kPlateFoot = 22;

/// Each node is below its parents, but for an edge that closes a cycle, and as low as its children
/// allow.
std::vector<int> layersOf(const GraphLayout &graph) {
  std::vector<int> layers(graph.items.size(), -1);
  std::vector<std::size_t> finished;
  std::vector<bool> open(graph.items.size());
  const std::function<void(std::size_t)> visit = [&](std::size_t node) {
    if (layers[node] >= 0)
      return;
    layers[node] = 0;
    open[node] = true;
    for (const Edge &edge : graph.edges)
      if (edge.to == node && !open[edge.from]) {
        visit(edge.from);
        layers[node] = std::max(layers[node], layers[edge.from] + 1);
      }
    open[node] = false;
    finished.push_back(node);
  };
  for (std::size_t node = 0; node < layers.size(); ++node)
    visit(node);
  std::ranges::reverse(finished);
  for (const std::size_t node : finished) {
    int lowest = -1;
    for (const Edge &edge : graph.edges)
      if (edge.from == node && layers[edge.to] > layers[node])
        lowest = lowest < 0 ? layers[edge.to] - 1 : std::min(lowest, layers[edge.to] - 1);
    layers[node] = std::max(layers[node], lowest);
  }
  return layers;
}

int nestingOf(const GraphLayout &graph, std::size_t item) {
  int deepest = 0;
  for (const std::size_t member : graph.items[item].members)
    deepest = std::max(deepest, nestingOf(graph, member) + 1);
  return deepest;
}

bool encloses(const GraphLayout &graph, std::size_t item, std::size_t node) {
  return item == node || std::ranges::any_of(graph.items[item].members, [&](std::size_t member) {
           return encloses(graph, member, node);
         });
}

void shiftItem(GraphLayout &graph, std::size_t item, double distance) {
  graph.items[item].place.x.low += distance;
  graph.items[item].place.x.high += distance;
  for (const std::size_t member : graph.items[item].members)
    shiftItem(graph, member, distance);
}

/// The mean sideways run of the edges that leave an item.
double pullOn(const GraphLayout &graph, std::size_t item) {
  double sum = 0, count = 0;
  for (const auto &[from, to] : graph.edges)
    if (const bool starts = encloses(graph, item, from); starts != encloses(graph, item, to)) {
      const double run = graph.items[to].place.centre().x - graph.items[from].place.centre().x;
      sum += starts ? run : -run;
      ++count;
    }
  return count > 0 ? sum / count : 0;
}

/// Pushing all to the right and pushing all to the left both part them, and so does the mean.
void pushApart(GraphLayout &graph, std::vector<std::size_t> members) {
  const auto place = [&](std::size_t k) { return graph.items[members[k]].place; };
  const auto clearance = [&](std::size_t left, std::size_t right) {
    const bool level = place(left).y.low < place(right).y.high && //
                       place(right).y.low < place(left).y.high;
    return level ? place(right).x.low - place(left).x.high - kItemGap : INFINITY;
  };
  std::ranges::stable_sort(members, {},
                           [&](std::size_t item) { return graph.items[item].place.centre().x; });
  std::vector<double> rightwards(members.size()), leftwards(members.size());
  for (std::size_t right = 0; right < members.size(); ++right)
    for (std::size_t left = 0; left < right; ++left)
      rightwards[right] = std::max(rightwards[right], rightwards[left] - clearance(left, right));
  for (std::size_t left = members.size(); left-- > 0;)
    for (std::size_t right = left + 1; right < members.size(); ++right)
      leftwards[left] = std::max(leftwards[left], leftwards[right] - clearance(left, right));
  for (std::size_t k = 0; k < members.size(); ++k)
    shiftItem(graph, members[k], (rightwards[k] - leftwards[k]) / 2);
}

void relaxPlate(GraphLayout &graph, std::size_t plate) {
  Item &own = graph.items[plate];
  if (own.members.empty())
    return;
  for (const std::size_t member : own.members) {
    relaxPlate(graph, member);
    // A weaker pull to the middle keeps the plate compact.
    const double inwards = own.place.centre().x - graph.items[member].place.centre().x;
    shiftItem(graph, member, 0.5 * pullOn(graph, member) + 0.2 * inwards);
  }
  pushApart(graph, own.members);
  auto [x, y] = graph.items[own.members[0]].place;
  for (const std::size_t member : own.members) {
    x = x.joined(graph.items[member].place.x);
    y = y.joined(graph.items[member].place.y);
  }
  const double margin = std::max(kPlateMargin, (own.width - x.width()) / 2);
  own.place = {{x.low - margin, x.high + margin},
               {y.low - kPlateMargin, y.high + (plate == 0 ? kPlateMargin : kPlateFoot)}};
}

Point along(const GraphLayout::Route &route, double t) {
  const auto blend = [t](double a, double b, double c) {
    return std::lerp(std::lerp(a, b, t), std::lerp(b, c, t), t);
  };
  return {blend(route.start.x, route.control.x, route.end.x),
          blend(route.start.y, route.control.y, route.end.y)};
}

} // namespace

std::size_t GraphLayout::add(std::size_t plate, double width) {
  items[plate].members.push_back(items.size());
  items.push_back({width, {}, {}});
  return items.size() - 1;
}

void GraphLayout::arrange() {
  const std::vector<int> layers = layersOf(*this);
  const double pitch =
      kNodeHeight + std::max(38.0, 8 + (kPlateMargin + kPlateFoot) * (nestingOf(*this, 0) - 1));
  for (std::size_t k = 0; k < items.size(); ++k)
    items[k].place = {{0, items[k].width}, {layers[k] * pitch, layers[k] * pitch + kNodeHeight}};
  for (int round = 0; round < 40; ++round)
    relaxPlate(*this, 0);
}

GraphLayout::Route GraphLayout::routeOf(Edge edge) const {
  constexpr int kSteps = 200;
  const Rectangle &from = items[edge.from].place, &to = items[edge.to].place;
  // The edges of a cycle run both ways, and must not lie on one another.
  const bool rises = to.y.low <= from.y.low;
  Route best{};
  int fewestHits = kSteps + 1;
  for (const double bend : {0, 60, -60, 120, -120, 190, -190, 270, -270}) {
    Route route{from.centre(), {}, to.centre()};
    route.control = {(route.start.x + route.end.x) / 2 + bend, (route.start.y + route.end.y) / 2};
    int hits = rises && bend == 0 ? kSteps : 0;
    for (const Item &item : items) {
      if (!item.members.empty() || &item.place == &from || &item.place == &to)
        continue;
      const Rectangle around{item.place.x.padded(0.06), item.place.y.padded(0.1)};
      for (int step = 0; step < kSteps; step += 4)
        hits += around.holds(along(route, 1.0 * step / kSteps)) ? 1 : 0;
    }
    if (hits < fewestHits) {
      fewestHits = hits;
      best = route;
    }
  }
  // The part of the curve from t0 to t1 is the curve whose control point is its blossom there.
  double t0 = 0, t1 = 1;
  while (t0 < 1 && from.holds(along(best, t0)))
    t0 += 1.0 / kSteps;
  while (t1 > t0 && to.holds(along(best, t1)))
    t1 -= 1.0 / kSteps;
  const auto blossom = [&](double Point::*axis) {
    return std::lerp(std::lerp(best.start.*axis, best.control.*axis, t0),
                     std::lerp(best.control.*axis, best.end.*axis, t0), t1);
  };
  return {along(best, t0), {blossom(&Point::x), blossom(&Point::y)}, along(best, t1)};
}

} // namespace lacewing::report
