#pragma once
#include "runtime/mcmc/CountSeries.h"
#include "runtime/mcmc/DiscreteForest.h"

namespace lacewing::runtime {

/// The sum of the density over some discrete variables. Its tables are those of the counts, then
/// those of the forest.
struct DiscreteSum {
  CountSeries counts;
  DiscreteForest forest;
  /// The part of each entry that the data fix.
  std::vector<double> known;
  /// Variables that the data leave one value, and that value.
  std::vector<std::pair<Cell, double>> forced;

  /// Returns the log of the sum, and leaves in the tables its derivative in each entry.
  double sum(double *tables) const { return counts.sum(tables) + forest.sum(tables); }
  void draw(double *tables, State &state) const {
    counts.draw(tables, state);
    forest.draw(tables, state);
    for (const auto &[cell, value] : forced)
      state[cell] = value;
  }
};

} // namespace lacewing::runtime
