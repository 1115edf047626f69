#pragma once
#include "compiler/ir/Column.h"

#include <functional>
#include <memory>
#include <unordered_map>

namespace lacewing::ir {

struct Node;

/// A scalar expression over the instances of a plate.
///
/// Expressions are immutable and interned: equal ones are the same node, so `==` is cheap and
/// common subexpressions are shared. Arithmetic on known values is done at once, so an expression
/// that depends on data alone is always one Constant or one Column.
class Expr {
public:
  Expr() : Expr(0.0) {}
  Expr(double constant);

  const Node *operator->() const { return node.get(); }
  bool operator==(const Expr &other) const { return node == other.node; }
  [[nodiscard]] const Expr &operator[](std::size_t operand) const;

  [[nodiscard]] bool is(Op op) const;
  [[nodiscard]] bool is(double constant) const;
  [[nodiscard]] bool isData() const { return is(Op::Constant) || is(Op::Column); }
  /// The value of a Constant or a Column.
  [[nodiscard]] double at(std::int64_t instance) const;
  [[nodiscard]] std::int32_t wholeAt(std::int64_t instance) const {
    return static_cast<std::int32_t>(at(instance));
  }

  /// The one node equal to `candidate`, with no simplification.
  [[nodiscard]] static Expr intern(Node candidate);

private:
  explicit Expr(std::shared_ptr<const Node> shared) : node(std::move(shared)) {}
  std::shared_ptr<const Node> node;
};

/// The offsets from its base that a Load may read.
using Candidates = std::shared_ptr<const std::vector<std::int32_t>>;

struct Node {
  Op op = Op::Constant;
  std::vector<Expr> operands;
  Range range;
  double constant = 0;
  /// The axis of a Counter or the site of a Read.
  int id = 0;
  std::shared_ptr<const Column> column;
  /// Set for a Load with a stochastic index.
  Candidates candidates;
  /// The same for every instance.
  bool uniform = true;
  std::size_t hash = 0;
};

inline const Expr &Expr::operator[](std::size_t operand) const { return node->operands[operand]; }
inline bool Expr::is(Op op) const { return node->op == op; }
inline bool Expr::is(double constant) const {
  return node->op == Op::Constant && node->constant == constant;
}
inline double Expr::at(std::int64_t instance) const {
  return node->column ? (*node->column)[instance] : node->constant;
}

struct ExprHash {
  std::size_t operator()(const Expr &expr) const { return expr->hash; }
};
template <class Value>
using ExprMap = std::unordered_map<Expr, Value, ExprHash>;

/// A Column, or a Constant where all the values are the same.
[[nodiscard]] Expr fromColumn(Column values);
template <class Values>
[[nodiscard]] Expr column(const Values &values) {
  return fromColumn(Column({values.begin(), values.end()}));
}
[[nodiscard]] Expr sequence(std::int64_t count, double first, double stride = 1);
template <class Function>
[[nodiscard]] Expr tabulate(std::int64_t count, Function valueAt) {
  AlignedValues values(count);
  for (std::int64_t instance = 0; instance < count; ++instance)
    values[instance] = valueAt(instance);
  return fromColumn(Column(std::move(values)));
}

[[nodiscard]] Expr counter(int axis);
[[nodiscard]] Expr read(int site, std::vector<Expr> indices);
[[nodiscard]] Expr owner();
/// Any finite number.
inline constexpr Range kFinite{-INFINITY, INFINITY, false, true};
[[nodiscard]] Expr load(const Expr &cell, const Range &range = {});
[[nodiscard]] Expr load(const Expr &base, const Expr &offset, Candidates candidates,
                        const Range &range = {});

/// Calls `visit` with each cell that `access`, a Load, may read at `instance`.
template <class Visit>
void forEachCell(const Expr &access, std::int64_t instance, Visit &&visit) {
  const std::int32_t base = access[0].wholeAt(instance);
  if (!access->candidates) {
    visit(base);
    return;
  }
  for (const std::int32_t offset : *access->candidates)
    visit(base + offset);
}

/// The same over all instances; a cell may come more than once.
template <class Visit>
void forEachCell(const Expr &access, Visit &&visit) {
  const std::int64_t count = access[0]->column ? access[0]->column->size : 1;
  for (std::int64_t instance = 0; instance < count; ++instance)
    forEachCell(access, instance, visit);
}

} // namespace lacewing::ir
