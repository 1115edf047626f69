#pragma once
#include "compiler/analysis/Dependence.h"
#include "runtime/mcmc/TableSum.h"

#include <map>

namespace lacewing {

/// The log density with some unknowns summed or integrated out: `rest`, plus what `sum` makes of
/// tables that `weights` fill.
struct Summation {
  /// A plate that adds `value` to an entry of the tables.
  struct Weight {
    int origin = 0;
    std::int64_t count = 0;
    ir::Expr entry;
    ir::Expr value;

    [[nodiscard]] std::vector<ir::Expr> roots() const { return {value}; }
  };
  /// Unknowns that share densities, and how they are summed, in words for `explain`.
  struct Group {
    UnknownSet unknowns;
    std::string method;
    /// Its cells are linked, so that drawing them jointly beats a step for each.
    bool linked = false;
  };

  UnknownSet unknowns;
  std::vector<Group> groups;
  /// Why each other discrete unknown is not summed out.
  std::map<int, Declined> declined;
  /// These two replace the densities that depend on `unknowns`.
  std::vector<ir::Density> rest;
  std::vector<Weight> weights;
  runtime::TableSum sum;

  /// The densities, outside the tables, that depend on any of `others`.
  [[nodiscard]] std::vector<ir::Density> densitiesOf(const Dependence &dependence,
                                                     const UnknownSet &others) const;
  /// Adds `value`, over `count` instances, to the entries `entry`. Its known part is added now.
  void addWeight(int origin, std::int64_t count, const ir::Expr &entry, const ir::Expr &value);
};

/// Sums out as many of the discrete `candidates` as it can, exactly: states that are separate or
/// linked in chains or trees, and separate counts with log-concave weights.
[[nodiscard]] Summation findSummation(const Dependence &dependence, const UnknownSet &candidates);

/// Sums out what it can of the discrete unknowns that are linked to `others`.
[[nodiscard]] Summation summationAround(const Dependence &dependence, const UnknownSet &others);

} // namespace lacewing
