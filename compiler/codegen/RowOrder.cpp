#include "compiler/codegen/RowOrder.h"

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;

/// For one instance, in about a cycle.
constexpr double kScatteredRead = 1.5;
constexpr double kScatteredWrite = 3;
/// A write to the cell that the last instance wrote must wait for it.
constexpr double kRepeatedWrite = 5;
constexpr double kLoneInstance = 60;
/// Each is tried against every access.
constexpr int kMostCandidates = 4;

struct Access {
  Expr addresses;
  bool writes;
};

template <class Address>
Stride strideOver(std::int64_t count, int block, Address address) {
  bool same = true;
  bool next = true;
  for (std::int64_t first = 0; first + block <= count && (same || next); first += block)
    for (int lane = 1; lane < block; ++lane) {
      const double step = address(first + lane) - address(first + lane - 1);
      same &= step == 0;
      next &= step == 1;
    }
  return next ? Stride::Next : (same ? Stride::Same : Stride::Scattered);
}

template <class Instance>
double costOf(std::span<const Access> accesses, std::int64_t count, std::int64_t blocked, int block,
              Instance instanceAt) {
  double each = 0;
  for (const Access &access : accesses) {
    const auto address = [&](std::int64_t k) { return access.addresses.at(instanceAt(k)); };
    if (strideOver(blocked, block, address) != Stride::Scattered)
      continue;
    std::int64_t repeats = 0;
    for (std::int64_t k = 1; access.writes && k < blocked; ++k)
      repeats += address(k) == address(k - 1) ? 1 : 0;
    each += (access.writes ? kScatteredWrite : kScatteredRead) +
            kRepeatedWrite * static_cast<double>(repeats) / static_cast<double>(count);
  }
  return each * static_cast<double>(blocked) + kLoneInstance * static_cast<double>(count - blocked);
}

/// Whole blocks of instances with one address, then the rest; and the length of the first part.
std::pair<std::vector<std::int32_t>, std::int64_t> sortedBy(const Grouping &groups, int block) {
  std::vector<std::int32_t> order;
  std::vector<std::int32_t> rest;
  for (const std::vector<std::int32_t> &members : groups.members()) {
    const auto end = members.end() - std::ssize(members) % block;
    order.insert(order.end(), members.begin(), end);
    rest.insert(rest.end(), end, members.end());
  }
  const std::int64_t blocked = std::ssize(order);
  order.insert(order.end(), rest.begin(), rest.end());
  return {std::move(order), blocked};
}

} // namespace

Stride strideOf(const Expr &addresses, std::int64_t count, int block) {
  if (addresses->column && addresses->column->layout == Column::Layout::Affine)
    count = block;
  return strideOver(count, block, [&](std::int64_t k) { return addresses.at(k); });
}

OrderedLoop orderRows(const Loop &loop, int block) {
  std::vector<Access> accesses;
  for (const Expr &access : loadsOf(loop.roots()))
    accesses.push_back({access[0], false});
  for (const Effect &effect : loop.effects)
    accesses.push_back({effect.place[0], true});
  std::erase_if(accesses, [](const Access &access) { return !access.addresses->column; });

  OrderedLoop best{loop, loop.count / block * block};
  double least = costOf(accesses, loop.count, best.blocked, block, std::identity());
  std::vector<std::int32_t> bestOrder;
  int candidates = 0;
  for (const auto &[addresses, writes] : accesses) {
    const std::optional<Grouping> groups =
        writes ? std::nullopt : groupBy({addresses}, loop.count, loop.count / block);
    if (!groups)
      continue;
    if (++candidates > kMostCandidates)
      break;
    auto [order, blocked] = sortedBy(*groups, block);
    const double cost = costOf(accesses, loop.count, blocked, block,
                               [&order = order](std::int64_t k) { return order[k]; });
    if (cost < 0.9 * least)
      std::tie(least, bestOrder, best.blocked) = std::tuple(cost, std::move(order), blocked);
  }
  Rewriter gather = gathering(bestOrder);
  for (Effect &effect : bestOrder.empty() ? std::span<Effect>() : best.loop.effects)
    effect = {effect.kind, gather(effect.place), gather(effect.value), effect.shift};
  return best;
}

} // namespace lacewing
