#pragma once
#include "compiler/analysis/Dependence.h"

#include <map>

namespace lacewing {

/// Members of an unknown that share no term of the log density, and so may move at once.
struct ColourClass {
  /// The instances of one density that the members touch, in order, and which member touches each.
  struct Touched {
    std::vector<std::int32_t> instances;
    /// Positions in `members`.
    std::vector<std::int32_t> owners;
  };
  ir::CellLists members;
  /// The instances of `Dependence::stored` to recompute after a move.
  std::vector<ir::Stage> refresh;
  std::map<int, Touched> densities;
};

/// The Markov blankets of single members, found from lists of the readers of each cell.
class Blankets {
public:
  explicit Blankets(const Dependence &graph);

  /// A greedy colouring of `members`, each a list of cells that move together.
  [[nodiscard]] std::vector<ColourClass> colour(const ir::CellLists &members) const;

private:
  [[nodiscard]] std::vector<ir::Stage> inOrder(std::vector<ir::Instance> stored) const;

  /// Drops from the blanket of an undirected `cell` the densities of its own parents.
  void dropParents(ir::Cell cell, std::vector<ir::Instance> &blanket) const;

  const Dependence &dependence;
  /// Plates are numbered with the stored ones first, then the densities.
  ir::CellIndex readers;
  std::vector<std::int64_t> counts;
  /// For each stored instance, its place in a valid order of computation.
  std::vector<std::vector<std::int32_t>> ranks;
  std::vector<bool> cyclic;
};

} // namespace lacewing
