#pragma once
#include "runtime/mcmc/CountSeries.h"
#include "runtime/mcmc/DiscreteForest.h"
#include "runtime/mcmc/Families.h"

namespace lacewing::runtime {

/// The sum or integral of the density over some variables, from tables that the model fills. Those
/// of the counts come first.
struct TableSum {
  /// Separate gamma or beta variables. Their table has a row for the coefficient of each statistic.
  /// That of a logarithm has 1 added, so that a tiny shape is not lost.
  struct Effects {
    Family family;
    std::int32_t first;
    std::vector<Cell> cells;
  };

  /// Linked cells that are one variable of the forest, which it draws into the first of them.
  struct History {
    std::vector<Cell> cells;
    /// For each of its states, a value for each cell.
    std::vector<std::int8_t> values;
  };

  CountSeries counts;
  DiscreteForest forest;
  std::vector<Effects> effects;
  std::vector<History> histories;
  /// The part of each entry that the data fix.
  std::vector<double> known;
  /// Variables that the data leave one value, and that value.
  std::vector<std::pair<Cell, double>> forced;

  /// Returns the log of the sum, and leaves in the tables its derivative in each entry.
  double sum(double *tables) const;
  void draw(double *tables, State &state) const;

  /// The sum is a product of separate ones. For each entry, an entry that stands for its own.
  [[nodiscard]] std::vector<std::int32_t> representatives() const;
};

} // namespace lacewing::runtime
