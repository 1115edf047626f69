#include "runtime/math/Elimination.h"

#include "runtime/math/Panel.h"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>

#include <algorithm>
#include <numeric>
#include <utility>

namespace lacewing::runtime {
namespace {

using Nodes = std::vector<std::int32_t>;

/// The graph of the variables that have no position yet, with the links that elimination has added.
struct Remainder {
  Graph graph;
  Nodes variables;

  /// Takes nodes out. With `link`, the neighbours of each become a clique.
  void remove(const Nodes &gone, bool link) {
    Nodes renamed(graph.size());
    for (const std::int32_t node : gone)
      renamed[node] = -1;
    Remainder next;
    for (std::int32_t node = 0; node < graph.size(); ++node)
      if (renamed[node] == 0) {
        renamed[node] = static_cast<std::int32_t>(next.variables.size());
        next.variables.push_back(variables[node]);
      }
    Nodes seenBy(graph.size(), -1);
    for (std::int32_t node = 0; node < graph.size(); ++node) {
      if (renamed[node] < 0)
        continue;
      seenBy[node] = node;
      const auto meet = [&](std::int32_t other) {
        if (std::exchange(seenBy[other], node) != node)
          next.graph.neighbours.push_back(renamed[other]);
      };
      for (const std::int32_t other : graph[node])
        if (renamed[other] >= 0)
          meet(other);
        else if (link)
          std::ranges::for_each(graph[other], meet);
      next.graph.close();
    }
    *this = std::move(next);
  }
};

/// A full row costs a quarter as much for each entry as an indexed one.
Nodes findBorder(const Graph &graph) {
  Nodes degrees(graph.size());
  Nodes candidates;
  for (std::int32_t node = 0; node < graph.size(); ++node) {
    degrees[node] = graph.degree(node);
    if (8 * std::int64_t(degrees[node]) > graph.size())
      candidates.push_back(node);
  }
  std::ranges::stable_sort(candidates, std::greater(), [&](auto node) { return degrees[node]; });
  Nodes border;
  for (const std::int32_t node : candidates)
    if (4 * std::int64_t(degrees[node]) > graph.size() - std::ssize(border)) {
      border.push_back(node);
      for (const std::int32_t other : graph[node])
        --degrees[other];
    }
  std::ranges::sort(border);
  return border;
}

/// Unlinked nodes from among those of lowest degree, by degree. None if too few to pay.
Nodes findRound(const Graph &graph) {
  constexpr std::int32_t kMostDepth = 10;
  constexpr std::int32_t kFewest = 8;
  std::vector<Nodes> byDegree(kMostDepth + 1);
  for (std::int32_t node = 0; node < graph.size(); ++node)
    if (graph.degree(node) <= kMostDepth)
      byDegree[graph.degree(node)].push_back(node);
  Nodes round;
  std::vector<char> blocked(graph.size());
  std::int64_t offered = 0;
  for (std::size_t degree = 0; degree <= kMostDepth && 4 * offered < graph.size(); ++degree)
    for (const std::int32_t node : byDegree[degree]) {
      ++offered;
      if (blocked[node])
        continue;
      round.push_back(node);
      for (const std::int32_t other : graph[node])
        blocked[other] = 1;
    }
  return std::ssize(round) >= std::max(kFewest, graph.size() / 100) ? round : Nodes();
}

/// Cuts a round into batches, whose rows are still variables. A few shallow columns join deeper
/// ones.
void addBatches(const Remainder &rest, const Nodes &round, Elimination &result) {
  constexpr std::int32_t kMostPadding = 24;
  const auto size = static_cast<std::int32_t>(round.size());
  for (std::int32_t begin = 0, end = 0; begin < size; begin = end) {
    std::int32_t depth = rest.graph.degree(round[begin]);
    for (; end < size && (rest.graph.degree(round[end]) == depth || end - begin <= kMostPadding);
         ++end)
      depth = rest.graph.degree(round[end]);
    Elimination::Batch batch{std::int32_t(result.variables.size()), end - begin, depth,
                             Nodes(std::size_t(end - begin) * depth, -1)};
    for (std::int32_t k = 0; k < batch.count; ++k) {
      result.variables.push_back(rest.variables[round[begin + k]]);
      std::size_t at = k;
      for (const std::int32_t other : rest.graph[round[begin + k]])
        batch.rows[std::exchange(at, at + batch.count)] = rest.variables[other];
    }
    result.batches.push_back(std::move(batch));
  }
}

void placeRows(Elimination::Batch &batch, const Nodes &positions) {
  Nodes column(batch.depth);
  for (std::int32_t k = 0; k < batch.count && batch.depth > 0; ++k) {
    for (std::int32_t a = 0; a < batch.depth; ++a) {
      const std::int32_t variable = batch.rows[a * batch.count + k];
      column[a] = variable < 0 ? static_cast<std::int32_t>(positions.size()) : positions[variable];
    }
    std::ranges::sort(column);
    for (std::int32_t a = 0; a < batch.depth; ++a)
      batch.rows[a * batch.count + k] = column[a];
  }
}

Nodes minimumDegreeOrder(const Graph &graph) {
  if (graph.size() == 0)
    return {};
  Eigen::SparseMatrix<float> matrix(graph.size(), graph.size());
  matrix.reserve(std::ssize(graph.neighbours) + graph.size());
  for (std::int32_t node = 0; node < graph.size(); ++node) {
    matrix.startVec(node);
    matrix.insertBackByOuterInnerUnordered(node, node) = 1;
    for (const std::int32_t other : graph[node])
      matrix.insertBackByOuterInnerUnordered(node, other) = 1;
  }
  matrix.finalize();
  Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, int> order;
  Eigen::internal::minimum_degree_ordering(matrix, order);
  return {order.indices().begin(), order.indices().end()};
}

Nodes inverseOf(const Nodes &permutation) {
  Nodes inverse(permutation.size());
  for (std::int32_t k = 0; k < std::ssize(permutation); ++k)
    inverse[permutation[k]] = k;
  return inverse;
}

/// The nodes of each supernode, children first. The last is the one that the border will join. A
/// child in the elimination tree joins its parent if the zeros cost less than keeping it apart.
std::vector<Nodes> amalgamate(const Graph &graph, std::int32_t borderSize) {
  const Nodes order = minimumDegreeOrder(graph);
  const Nodes rank = inverseOf(order);
  const std::int32_t root = graph.size();
  Nodes parent(root, root);
  Nodes height(root + 1, borderSize);
  Nodes seenBy(root, -1);
  for (std::int32_t row = 0; row < root; ++row)
    for (const std::int32_t other : graph[order[row]])
      for (std::int32_t column = rank[other]; column < row && seenBy[column] != row;
           column = parent[column]) {
        seenBy[column] = row;
        ++height[column];
        parent[column] = std::min(parent[column], row);
      }
  Nodes width(root + 1, 1);
  width[root] = borderSize;
  height[root] = 0;
  const auto cost = [](std::int32_t columns, std::int32_t rows) {
    const Work work = panelWork(columns, rows);
    return work.factorise + 4 * work.substitute;
  };
  // The tallest child of each parent comes first, as it is the likeliest to fit without zeros.
  Nodes children(root);
  std::iota(children.begin(), children.end(), 0);
  std::ranges::sort(children, {}, [&](auto k) { return std::tuple(parent[k], -height[k], k); });
  Nodes top(root + 1);
  std::iota(top.begin(), top.end(), 0);
  for (const std::int32_t child : children)
    if (const std::int32_t up = parent[child];
        height[child] == width[up] + height[up] ||
        cost(width[child] + width[up], height[up]) <=
            cost(width[child], height[child]) + cost(width[up], height[up])) {
      width[up] += width[child];
      top[child] = up;
    }
  for (std::int32_t k = root; k-- > 0;)
    top[k] = top[top[k]];
  std::vector<Nodes> members(root + 1);
  for (std::int32_t k = 0; k < root; ++k)
    members[top[k]].push_back(order[k]);
  members.erase(std::remove(members.begin(), members.end() - 1, Nodes()), members.end() - 1);
  return members;
}

/// Finds the rows of each supernode, and cuts wide ones into panels that stay in the cache.
void addSupernodes(const Remainder &rest, const std::vector<Nodes> &members, Elimination &result) {
  const auto size = static_cast<std::int32_t>(result.variables.size());
  std::int32_t first = size - result.borderSize - rest.graph.size();
  // What each supernode inherits from its children, kept at the first of those rows.
  std::vector<Nodes> inherited(size - first);
  const std::int32_t offset = first;
  for (const Nodes &nodes : members) {
    const std::int32_t end = &nodes == &members.back() ? size : first + std::int32_t(nodes.size());
    Nodes rows(result.borderSize);
    std::iota(rows.begin(), rows.end(), size - result.borderSize);
    for (const std::int32_t node : nodes)
      for (const std::int32_t other : rest.graph[node])
        rows.push_back(result.positions[rest.variables[other]]);
    for (std::int32_t column = first; column < end; ++column)
      std::ranges::copy(std::exchange(inherited[column - offset], {}), std::back_inserter(rows));
    std::erase_if(rows, [&](std::int32_t row) { return row < end; });
    std::ranges::sort(rows);
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    if (!rows.empty())
      std::ranges::copy(rows, std::back_inserter(inherited[rows[0] - offset]));
    while (first < end) {
      const std::int32_t width = std::min(end - first, kWidestPanel);
      Nodes below(end - first - width);
      std::iota(below.begin(), below.end(), first + width);
      below.insert(below.end(), rows.begin(), rows.end());
      result.supernodes.push_back({std::exchange(first, first + width), width, std::move(below)});
    }
  }
}

} // namespace

Graph::Graph(std::int32_t size, std::span<const Edge> edges) {
  std::vector<std::int64_t> ends(size + 1);
  for (const auto &[i, j] : edges) {
    ++ends[i + 1];
    ++ends[j + 1];
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  Nodes repeated(ends.back());
  for (const auto &[i, j] : edges) {
    repeated[ends[i]++] = j;
    repeated[ends[j]++] = i;
  }
  Nodes seenBy(size, -1);
  std::int64_t at = 0;
  for (std::int32_t node = 0; node < size; ++node) {
    for (seenBy[node] = node; at < ends[node]; ++at)
      if (std::exchange(seenBy[repeated[at]], node) != node)
        neighbours.push_back(repeated[at]);
    close();
  }
}

Elimination::Elimination(const Graph &graph) {
  Remainder rest{graph, Nodes(graph.size())};
  std::iota(rest.variables.begin(), rest.variables.end(), 0);
  const Nodes border = findBorder(graph);
  borderSize = static_cast<std::int32_t>(border.size());
  rest.remove(border, false);
  for (Nodes round = findRound(rest.graph); !round.empty(); round = findRound(rest.graph)) {
    addBatches(rest, round, *this);
    rest.remove(round, true);
  }
  const std::vector<Nodes> members = amalgamate(rest.graph, borderSize);
  for (const Nodes &nodes : members)
    for (const std::int32_t node : nodes)
      variables.push_back(rest.variables[node]);
  variables.insert(variables.end(), border.begin(), border.end());
  positions = inverseOf(variables);
  for (Batch &batch : batches)
    placeRows(batch, positions);
  addSupernodes(rest, members, *this);
}

} // namespace lacewing::runtime
