#pragma once
#include "compiler/ir/Traverse.h"
#include "compiler/syntax/Source.h"
#include "runtime/model/Intrinsics.h"

#include <map>
#include <string>

namespace lacewing::ir {

using runtime::Cell;
using runtime::CellLists;
using runtime::Space;

enum class Role : std::uint8_t {
  Undefined,
  /// Given, or computed from what is given.
  Data,
  Computed,
  Parameter,
  /// Stochastic, but informs nothing: simulated after each draw, if monitored.
  Predictive,
  /// Censored, and integrated out of the posterior.
  Integrated,
};

/// A variable of the model, or an unnamed temporary. Its first index runs fastest.
struct Array {
  std::string name;
  std::vector<std::int64_t> extents;
  /// Its first cell. An array of data that no kernel reads has none, and keeps its own values.
  Cell base = -1;
  std::vector<double> values;
  std::vector<Role> roles;
  /// By axis, the text that each index stands for, where a column of text picks along it.
  std::map<std::size_t, std::vector<std::string>> labels;

  [[nodiscard]] std::int64_t size() const;
  /// "b[2,1]"
  [[nodiscard]] std::string elementName(std::int64_t offset) const;
  /// "north, female"
  [[nodiscard]] std::string elementLabel(std::int64_t offset) const;
};

/// The relation that a plate comes from.
struct Origin {
  SourceRange range;
  /// Negative if the relation never runs and nothing names its variable.
  int array = -1;
  /// The left side as written: "y[i]".
  std::string target;
  /// Empty for a `<-` relation.
  std::string distribution;
  /// The compiler made it up.
  bool hidden = false;
  /// Its nodes and their parents define each other. As in WinBUGS, the distribution of such a node
  /// is then no evidence about a parent that is also its child.
  bool undirected = false;
  /// Its density has no finite integral.
  bool improper = false;
  /// Some of its vectors are missing in part.
  bool partlyObserved = false;
  /// Its missing values are known to lie in intervals.
  bool censored = false;
};

/// A plate that sets the cell `target` to `value` at each instance, or else calls an intrinsic.
struct Computation {
  int origin = 0;
  std::int64_t count = 0;
  Expr target;
  Expr value;
  std::shared_ptr<const runtime::Block> block;
  /// Kept in memory rather than copied into its readers.
  bool stored = false;
  /// For each call of a solver, the plates that compute its function.
  std::vector<std::vector<Computation>> bodies;

  /// It passes a value on, but no evidence back.
  [[nodiscard]] bool isCut() const { return block && block->intrinsic->name == "cut"; }

  [[nodiscard]] std::vector<Expr> roots() const { return {value}; }
  [[nodiscard]] Computation restrictedTo(std::span<const std::int32_t> instances) const;

  template <class Visit>
  void forEachWrite(std::int64_t instance, Visit &&visit) const {
    if (!block)
      visit(target.wholeAt(instance));
    else
      for (const Cell cell : block->results[instance])
        visit(cell);
  }
};

/// A plate of terms of the log density. A term is minus infinity where a condition fails.
struct Density {
  int origin = 0;
  std::int64_t count = 0;
  /// The offset in its array of the first element of the node that each term belongs to.
  Expr node;
  Expr value;
  /// What the distribution asks of its parameters.
  Expr domain = 1.0;
  /// What it asks of its value.
  Expr support = 1.0;
  /// It counts even if nothing reads its node: the node is observed, or cannot be simulated.
  bool evidence = false;
  /// The number of terms that the plate had before they were reduced to sufficient statistics.
  std::int64_t reducedFrom = 0;

  [[nodiscard]] std::vector<Expr> roots() const { return {value, domain, support}; }
  /// The term with its conditions.
  [[nodiscard]] Expr guarded() const { return select(both(domain, support), value, -INFINITY); }
  [[nodiscard]] Density restrictedTo(std::span<const std::int32_t> instances) const;
  void rewrite(Rewriter &rewriter);
};

/// The logs of P(X <= x) and P(X > x) for a plate of nodes that may be censored, where x is the
/// node's own cell.
struct Tails {
  int origin = 0;
  std::int64_t count = 0;
  Expr cell;
  Expr below;
  Expr above;
};

/// The unobserved elements that one relation defines.
struct Unknown {
  int origin = 0;
  Space space = Space::Real;
  /// A member is one cell, or all those of a simplex or a definite matrix.
  CellLists members;
};

/// A model bound to its data. Its size in plates depends on the model's text, not on the data.
struct Program {
  std::vector<Array> arrays;
  std::vector<Origin> origins;

  /// By cell: known values (NaN elsewhere), roles, and the first cell of the same stochastic node.
  std::vector<double> values;
  std::vector<Role> roles;
  std::vector<Cell> leaders;
  runtime::CellBounds bounds;

  std::vector<Computation> computations;
  std::vector<Density> densities;
  /// The sum of the constant terms that have been dropped from them.
  double logConstant = 0;
  /// If wanted, the densities that are evidence, as they were before any were reduced.
  std::optional<std::vector<Density>> observations;
  std::vector<Unknown> unknowns;
  /// For unobserved nodes, given their parents: a typical value, and a random one.
  std::vector<Computation> centres;
  std::vector<Computation> draws;
  std::vector<Tails> tails;

  [[nodiscard]] Cell cellCount() const { return static_cast<Cell>(values.size()); }
  /// The first cell of one of `arrays`, which gets its cells now if it had none.
  Cell giveCells(Array &array);
  [[nodiscard]] std::span<const double> valuesOf(const Array &array) const;
  [[nodiscard]] std::span<const Role> rolesOf(const Array &array) const;
  [[nodiscard]] const Array *findArray(std::string_view name) const;
  [[nodiscard]] const Array &arrayOf(Cell cell) const;
  [[nodiscard]] std::string cellName(Cell cell) const;
  /// The first cell of the node that each term of `density` belongs to, if it is unobserved.
  [[nodiscard]] Expr nodeCell(const Density &density) const;
  /// By cell, the space of the unknown that it belongs to; Real where there is none.
  [[nodiscard]] std::vector<Space> cellSpaces() const;
  /// Its relation has tails.
  [[nodiscard]] bool mayBeCensored(const Density &density) const;
  /// Its members may be any real numbers.
  [[nodiscard]] bool isUnbounded(const Unknown &unknown) const;
  /// The array's name if `unknown` is the only one in it, and otherwise the left side as written.
  [[nodiscard]] std::string nameOf(const Unknown &unknown) const;
};

/// Visits the cells that the instances of one plate may read.
class Reads {
public:
  explicit Reads(const Computation &plate) : loads(loadsOf(plate.roots())), block(plate.block) {}
  explicit Reads(const Density &plate) : loads(loadsOf(plate.roots())) {}

  template <class Visit>
  void operator()(std::int64_t instance, Visit &&visit) const {
    for (const Expr &access : loads)
      forEachCell(access, instance, visit);
    if (block)
      for (const CellLists &operand : block->operands)
        for (const Cell cell : operand[instance])
          visit(cell);
  }

private:
  std::vector<Expr> loads;
  std::shared_ptr<const runtime::Block> block;
};

/// The instances of `plates` that write cells which `keep` accepts.
[[nodiscard]] std::vector<Computation> restrictToCells(std::span<const Computation> plates,
                                                       const std::function<bool(Cell)> &keep);

} // namespace lacewing::ir
