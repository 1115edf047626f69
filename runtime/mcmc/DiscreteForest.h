#pragma once
#include "runtime/model/State.h"

#include <vector>

namespace lacewing::runtime {

/// Discrete variables with a few states each, linked at most in trees: mixtures, hidden Markov
/// chains and the like. Sums over all their states by passing messages to the roots, and draws them
/// jointly on the way back (forward filtering, backward sampling).
///
/// The model fills tables of log weights. Each operation spoils them.
struct DiscreteForest {
  /// Nodes of one shape whose parents are in later layers. A table has a row for each state, or
  /// each state of the parent and then of the node, and in each row an entry for every node.
  struct Layer {
    std::int32_t size = 0;
    std::int32_t states = 0;
    /// Zero for roots.
    std::int32_t parentStates = 0;
    /// Where the tables start. For roots they are the same one.
    std::int32_t single = 0;
    std::int32_t paired = 0;
    /// By node: its parent's entry in the first row of the single table, and the length of that
    /// row.
    std::vector<std::int32_t> parentEntries;
    std::vector<std::int32_t> parentStrides;
    /// By root: how many identical trees it stands for.
    std::vector<double> copies;
  };
  struct Variable {
    Cell cell;
    /// The value of its first state.
    double least;
    std::int32_t layer;
    std::int32_t node;
    /// An earlier variable, or negative for a root.
    std::int32_t parent;
  };

  std::vector<Layer> layers;
  std::vector<Variable> variables;

  /// Returns the log of the sum, and leaves in the tables its derivative in each entry.
  double sum(double *tables) const;
  void draw(double *tables, State &state) const;
};

} // namespace lacewing::runtime
