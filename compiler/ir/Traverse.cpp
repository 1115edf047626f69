#include "compiler/ir/Traverse.h"

#include <algorithm>
#include <bit>
#include <unordered_set>

namespace lacewing::ir {
namespace {

void appendNodes(const Expr &expr, std::unordered_set<Expr, ExprHash> &seen,
                 std::vector<Expr> &nodes) {
  if (!seen.insert(expr).second)
    return;
  for (const Expr &operand : expr->operands)
    appendNodes(operand, seen, nodes);
  nodes.push_back(expr);
}

} // namespace

std::vector<Expr> nodesOf(const std::vector<Expr> &roots) {
  std::unordered_set<Expr, ExprHash> seen;
  std::vector<Expr> nodes;
  for (const Expr &root : roots)
    appendNodes(root, seen, nodes);
  return nodes;
}

std::vector<Expr> nodesOf(const std::vector<Expr> &roots, Op op) {
  std::vector<Expr> nodes = nodesOf(roots);
  std::erase_if(nodes, [&](const Expr &node) { return !node.is(op); });
  return nodes;
}

Expr withOperands(const Expr &node, std::vector<Expr> operands) {
  if (operands == node->operands)
    return node;
  if (node.is(Op::Read))
    return read(node->id, std::move(operands));
  if (node.is(Op::Load))
    return load(operands[0], operands[1], node->candidates, node->range);
  return make(node->op, std::move(operands));
}

Expr Rewriter::operator()(const Expr &expr) {
  if (const auto found = done.find(expr); found != done.end())
    return found->second;
  std::optional<Expr> result = replace(expr, *this);
  if (!result) {
    std::vector<Expr> operands;
    for (const Expr &operand : expr->operands)
      operands.push_back((*this)(operand));
    result = withOperands(expr, std::move(operands));
  }
  done.emplace(expr, *result);
  return *result;
}

Rewriter substitution(ExprMap<Expr> replacements) {
  return Rewriter([table = std::move(replacements)](const Expr &node, Rewriter &) {
    const auto found = table.find(node);
    return found == table.end() ? std::nullopt : std::optional(found->second);
  });
}

Rewriter gathering(std::span<const std::int32_t> instances) {
  return Rewriter([instances](const Expr &node, Rewriter &) -> std::optional<Expr> {
    if (!node.is(Op::Column))
      return std::nullopt;
    return tabulate(std::ssize(instances), [&](std::int64_t k) { return node.at(instances[k]); });
  });
}

bool Contains::operator()(const Expr &expr) {
  if (const auto found = known.find(expr); found != known.end())
    return found->second;
  const bool result = isSource(expr) || std::ranges::any_of(expr->operands, std::ref(*this));
  known.emplace(expr, result);
  return result;
}

std::vector<std::vector<std::int32_t>> Grouping::members() const {
  std::vector<std::vector<std::int32_t>> lists(firsts.size());
  for (std::int32_t instance = 0; instance < std::ssize(groupOf); ++instance)
    lists[groupOf[instance]].push_back(instance);
  return lists;
}

std::optional<Grouping> groupBy(const std::vector<Expr> &keys, std::int64_t count,
                                std::int64_t limit) {
  const auto allDistinct = [](const Expr &key) {
    return key->column && key->column->layout == Column::Layout::Affine;
  };
  if (limit < 1 || (limit < count && std::ranges::any_of(keys, allDistinct)))
    return std::nullopt;
  const auto bits = [](const Expr &key, std::int32_t instance) {
    return std::bit_cast<std::uint64_t>(key.at(instance) + 0.0);
  };
  // Open addressing, as this may see millions of rows.
  const std::size_t slots = std::bit_ceil(static_cast<std::size_t>(2 * std::min(limit, count) + 2));
  std::vector<std::int32_t> table(slots, -1);
  Grouping grouping{std::vector<std::int32_t>(count), {}};
  for (std::int32_t instance = 0; instance < count; ++instance) {
    std::uint64_t hash = 0;
    for (const Expr &key : keys)
      hash = (std::rotl(hash ^ bits(key, instance), 29) + 1) * 0x9E3779B97F4A7C15;
    const auto matches = [&](std::int32_t group) {
      return std::ranges::all_of(keys, [&](const Expr &key) {
        return bits(key, instance) == bits(key, grouping.firsts[group]);
      });
    };
    std::size_t slot = hash >> (64 - std::countr_zero(slots));
    while (table[slot] >= 0 && !matches(table[slot]))
      slot = (slot + 1) & (slots - 1);
    if (table[slot] < 0) {
      if (std::ssize(grouping.firsts) == limit)
        return std::nullopt;
      table[slot] = static_cast<std::int32_t>(grouping.firsts.size());
      grouping.firsts.push_back(instance);
    }
    grouping.groupOf[instance] = table[slot];
  }
  return grouping;
}

} // namespace lacewing::ir
