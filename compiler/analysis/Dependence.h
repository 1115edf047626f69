#pragma once
#include "compiler/ir/Schedule.h"

#include <set>

namespace lacewing {

/// Indices into `Program::unknowns`.
using UnknownSet = std::set<int>;
[[nodiscard]] bool overlap(const UnknownSet &a, const UnknownSet &b);

/// Why an analysis found no match, in words for `explain`.
struct Declined {
  std::string reason;
};

/// Which unknowns each part of the posterior may depend on. It errs only towards too many.
class Dependence {
public:
  explicit Dependence(const ir::Program &bound);

  struct Sources {
    /// Those whose cells the access reads.
    UnknownSet direct;
    /// Those behind the stored values that it reads.
    UnknownSet indirect;
  };
  [[nodiscard]] const Sources &sources(const ir::Expr &access) const;
  [[nodiscard]] UnknownSet unknownsIn(const std::vector<ir::Expr> &roots) const;
  [[nodiscard]] bool involves(const std::vector<ir::Expr> &roots,
                              const UnknownSet &unknowns) const {
    return overlap(unknownsIn(roots), unknowns);
  }

  /// The indices of the densities that depend on any of `unknowns`.
  [[nodiscard]] std::vector<int> densitiesOf(const UnknownSet &unknowns) const;
  /// `start`, and those of `candidates` that share a density with it, directly or through others.
  [[nodiscard]] UnknownSet connectedTo(UnknownSet start, const UnknownSet &candidates) const;
  /// The stored plates that depend on any of `unknowns`, and on none of `except`.
  [[nodiscard]] std::vector<ir::Computation> descendantsOf(const UnknownSet &unknowns,
                                                           const UnknownSet &except = {}) const;
  [[nodiscard]] const UnknownSet &behindStored(int plate) const { return storedUnknowns[plate]; }
  /// What brings up to date the values that pass through `cut`, then all the stored ones; nothing
  /// if the model has no cut.
  [[nodiscard]] std::vector<ir::Computation> throughCuts() const;
  [[nodiscard]] bool isUndirected(int unknown) const {
    return program.origins[program.unknowns[unknown].origin].undirected;
  }
  /// Negative for a cell that is no parameter.
  [[nodiscard]] int unknownAt(ir::Cell cell) const { return owners[cell]; }
  /// "y[i] ~ dpois"
  [[nodiscard]] std::string describe(const ir::Density &density) const;

  const ir::Program &program;
  /// The computations that densities read from memory. Samplers keep them up to date.
  const std::vector<ir::Computation> stored;
  const ir::Writers writers;

private:
  std::vector<int> owners;
  std::vector<UnknownSet> storedUnknowns;
  std::vector<std::vector<int>> readers;
  mutable ir::ExprMap<Sources> known;
};

} // namespace lacewing
