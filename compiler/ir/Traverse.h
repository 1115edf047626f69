#pragma once
#include "compiler/ir/Algebra.h"

namespace lacewing::ir {

/// Each distinct node under `roots`, operands before their users.
[[nodiscard]] std::vector<Expr> nodesOf(const std::vector<Expr> &roots);
[[nodiscard]] std::vector<Expr> nodesOf(const std::vector<Expr> &roots, Op op);
[[nodiscard]] inline std::vector<Expr> loadsOf(const std::vector<Expr> &roots) {
  return nodesOf(roots, Op::Load);
}

/// `node` with other operands, simplified.
[[nodiscard]] Expr withOperands(const Expr &node, std::vector<Expr> operands);

/// Rebuilds expressions, sharing the work between them. `replace` sees each node before its
/// operands; where it gives nothing, the node is rebuilt from its rewritten operands.
class Rewriter {
public:
  using Replace = std::function<std::optional<Expr>(const Expr &, Rewriter &)>;
  explicit Rewriter(Replace rule) : replace(std::move(rule)) {}
  Expr operator()(const Expr &expr);

private:
  Replace replace;
  ExprMap<Expr> done;
};

/// Replaces the keys of `replacements` by their values.
[[nodiscard]] Rewriter substitution(ExprMap<Expr> replacements);
/// Turns expressions over a plate into ones over `instances` of it, which must outlive the result.
[[nodiscard]] Rewriter gathering(std::span<const std::int32_t> instances);

/// Answers, with a memory, whether an expression contains a node that `isSource` accepts.
class Contains {
public:
  explicit Contains(std::function<bool(const Expr &)> test) : isSource(std::move(test)) {}
  explicit Contains(const Expr &source)
      : isSource([source](const Expr &node) { return node == source; }) {}
  bool operator()(const Expr &expr);

private:
  std::function<bool(const Expr &)> isSource;
  ExprMap<bool> known;
};

/// Instances sorted into groups that agree on every key.
struct Grouping {
  /// The group of each instance, numbered in order of first appearance.
  std::vector<std::int32_t> groupOf;
  /// The first instance of each group.
  std::vector<std::int32_t> firsts;

  [[nodiscard]] std::vector<std::vector<std::int32_t>> members() const;
};

/// Groups `count` instances by the known values `keys`. Gives up past `limit` groups.
[[nodiscard]] std::optional<Grouping> groupBy(const std::vector<Expr> &keys, std::int64_t count,
                                              std::int64_t limit);

/// The instances at which `keep` is true.
template <class Keep>
[[nodiscard]] std::vector<std::int32_t> instancesWhere(std::int64_t count, Keep keep) {
  std::vector<std::int32_t> instances;
  for (std::int32_t instance = 0; instance < count; ++instance)
    if (keep(instance))
      instances.push_back(instance);
  return instances;
}

} // namespace lacewing::ir
