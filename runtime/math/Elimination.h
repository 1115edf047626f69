#pragma once
#include <cstdint>
#include <span>
#include <vector>

namespace lacewing::runtime {

/// An undirected graph without loops, stored flat.
struct Graph {
  using Edge = std::pair<std::int32_t, std::int32_t>;
  Graph() = default;
  /// Edges may repeat, and loops are dropped.
  Graph(std::int32_t size, std::span<const Edge> edges);

  [[nodiscard]] std::int32_t size() const { return static_cast<std::int32_t>(starts.size()) - 1; }
  [[nodiscard]] std::int32_t degree(std::int32_t node) const {
    return starts[node + 1] - starts[node];
  }
  [[nodiscard]] std::span<const std::int32_t> operator[](std::int32_t node) const {
    return {neighbours.data() + starts[node], neighbours.data() + starts[node + 1]};
  }
  /// Ends the list of the next node.
  void close() { starts.push_back(static_cast<std::int32_t>(neighbours.size())); }

  std::vector<std::int32_t> starts{0};
  std::vector<std::int32_t> neighbours;
};

/// An order in which to eliminate the variables of a sparse matrix, and the shape of its factor.
/// Rows and columns are positions in that order.
///
/// Variables linked to a quarter of the others form a border, which goes last and is taken to be
/// full. Then rounds of unlinked variables with few neighbours are peeled off, which is cyclic
/// reduction on a band, and finishes arrows, blocks and trees. What is left is ordered by
/// approximate minimum degree and gathered into supernodes.
struct Elimination {
  explicit Elimination(const Graph &graph);

  /// Consecutive columns that do not touch each other, each with `depth` rows above the border.
  struct Batch {
    std::int32_t first = 0;
    std::int32_t count = 0;
    std::int32_t depth = 0;
    /// Row a of column k is at a * count + k. They ascend, padded with the order of the matrix.
    std::vector<std::int32_t> rows;
  };
  /// Consecutive columns with a full triangle, and the same rows below it.
  struct Supernode {
    std::int32_t first = 0;
    std::int32_t width = 0;
    std::vector<std::int32_t> rows;
  };

  /// The variable at each position, and the position of each variable.
  std::vector<std::int32_t> variables;
  std::vector<std::int32_t> positions;
  std::int32_t borderSize = 0;
  std::vector<Batch> batches;
  /// These follow the batches, and include the border.
  std::vector<Supernode> supernodes;
};

} // namespace lacewing::runtime
