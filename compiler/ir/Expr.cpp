#include "compiler/ir/Expr.h"

#include <algorithm>
#include <bit>
#include <mutex>

namespace lacewing::ir {
namespace {

std::size_t hashOf(const Node &node) {
  auto hash = static_cast<std::uint64_t>(node.op);
  const auto mix = [&](std::uint64_t value) {
    hash = (std::rotl(hash, 29) ^ value) * 0x9E3779B97F4A7C15;
  };
  mix(std::bit_cast<std::uint64_t>(node.constant));
  mix(node.id);
  mix(node.column ? node.column->hash() : 0);
  for (const Expr &operand : node.operands)
    mix(operand->hash);
  return hash;
}

template <class Pointer>
bool sameContents(const Pointer &a, const Pointer &b) {
  return a == b || (a && b && *a == *b);
}

bool same(const Node &a, const Node &b) {
  return a.op == b.op && a.operands == b.operands && a.id == b.id && a.range == b.range &&
         std::bit_cast<std::uint64_t>(a.constant) == std::bit_cast<std::uint64_t>(b.constant) &&
         sameContents(a.column, b.column) && sameContents(a.candidates, b.candidates);
}

/// Every live node, by hash. A node leaves when its last Expr goes, which frees its column.
struct Table {
  struct Entry {
    const Node *node;
    std::weak_ptr<const Node> handle;
  };
  std::mutex mutex;
  std::unordered_multimap<std::size_t, Entry> entries;

  static Table &instance() {
    static auto *const table = new Table; // outlives every static Expr
    return *table;
  }

  static void release(const Node *node) {
    Table &table = instance();
    {
      const std::lock_guard lock(table.mutex);
      auto entry = table.entries.equal_range(node->hash).first;
      while (entry->second.node != node)
        ++entry;
      table.entries.erase(entry);
    }
    delete node;
  }
};

} // namespace

Expr::Expr(double constant)
    : Expr(intern({.range = Range::of(constant), .constant = constant + 0.0})) {}

Expr Expr::intern(Node candidate) {
  candidate.hash = hashOf(candidate);
  for (const Expr &operand : candidate.operands)
    candidate.uniform &= operand->uniform;
  Table &table = Table::instance();
  const std::lock_guard lock(table.mutex);
  for (auto [entry, end] = table.entries.equal_range(candidate.hash); entry != end; ++entry)
    if (same(*entry->second.node, candidate))
      if (std::shared_ptr<const Node> live = entry->second.handle.lock())
        return Expr(std::move(live));
  std::shared_ptr<const Node> fresh(new Node(std::move(candidate)), Table::release);
  table.entries.emplace(fresh->hash, Table::Entry{fresh.get(), fresh});
  return Expr(std::move(fresh));
}

Expr fromColumn(Column values) {
  if (values.range.lower == values.range.upper || values.size == 1)
    return values[0];
  const Range range = values.range;
  return Expr::intern({.op = Op::Column,
                       .range = range,
                       .column = std::make_shared<const Column>(std::move(values)),
                       .uniform = false});
}

Expr sequence(std::int64_t count, double first, double stride) {
  return fromColumn(Column(count, first, stride));
}

Expr counter(int axis) {
  return Expr::intern({.op = Op::Counter,
                       .range = {-INFINITY, INFINITY, true, true},
                       .id = axis,
                       .uniform = false});
}

Expr read(int site, std::vector<Expr> indices) {
  return Expr::intern({.op = Op::Read, .operands = std::move(indices), .id = site});
}

Expr owner() { return Expr::intern({.op = Op::Owner, .uniform = false}); }

Expr load(const Expr &cell, const Range &range) { return load(cell, 0.0, nullptr, range); }

Expr load(const Expr &base, const Expr &offset, Candidates candidates, const Range &range) {
  return Expr::intern({.op = Op::Load,
                       .operands = {base, offset},
                       .range = range,
                       .candidates = std::move(candidates)});
}

} // namespace lacewing::ir
