#include "compiler/bind/Resolve.h"

#include "compiler/bind/Problems.h"

#include <algorithm>

namespace lacewing::bind {
namespace {

using ir::Op;
using ir::Role;

/// Thrown to ask that the instances be split by the known value `isData`.
struct MixedRead {
  Expr isData;
};

class Resolver {
public:
  Resolver(Store &arrays, const Domain &instances, bool splitting)
      : store(arrays), domain(instances), maySplit(splitting) {}

  ir::Rewriter rewriter{[this](const Expr &node, ir::Rewriter &) -> std::optional<Expr> {
    if (node.is(Op::Counter))
      return domain.axes.at(node->id).values;
    return node.is(Op::Read) ? std::optional(resolveRead(node)) : std::nullopt;
  }};

  /// False while the notes of another error are made, which could lead back to the same index.
  bool addsNotes = true;

  /// An element's offset: its known part, and the part that stochastic indices give.
  struct Address {
    Expr known;
    Expr offset;
    Expr valid = 1.0;
    std::vector<std::int32_t> candidates{0};
  };

  Address address(const Expr &read) {
    const std::vector<std::int64_t> extents = store[store.sites[read->id].array].extents;
    Address result;
    double stride = 1;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      const Expr index = rewriter(read[axis]);
      const auto extent = static_cast<double>(extents[axis]);
      const Expr valid = both(both(atMost(1.0, index), atMost(index, extent)), isWhole(index));
      if (index.isData()) {
        if (const auto instance = firstFailure(valid))
          failIndex(read, axis, *instance);
        result.known = result.known + stride * (index - 1.0);
      } else {
        result.offset = result.offset + stride * make(Op::Subscript, {index, extent});
        result.valid = both(result.valid, valid);
        if (extent == 0)
          Diagnostic(problem::kEmptyVector, store.sites[read->id].range,
                     store.sites[read->id].range.text())
              .raise();
        const std::size_t sofar = result.candidates.size();
        for (std::size_t k = 0; k < sofar * (extents[axis] - 1); ++k)
          result.candidates.push_back(result.candidates[k] + static_cast<std::int32_t>(stride));
      }
      stride *= extent;
    }
    return result;
  }

private:
  Expr resolveRead(const Expr &read) {
    const int array = store.sites[read->id].array;
    Address place = address(read);
    if (place.candidates.size() > 1) {
      const Expr picked =
          load(place.known + store.base(array), place.offset,
               std::make_shared<const std::vector<std::int32_t>>(std::move(place.candidates)));
      return select(place.valid, picked, NAN);
    }
    return select(place.valid, element(read, place.known), NAN);
  }

  Expr element(const Expr &read, const Expr &offset) {
    const int array = store.sites[read->id].array;
    const std::int64_t count = offset->uniform ? 1 : domain.count;
    const std::span<const Role> roles = store.roles(array);
    std::int64_t data = 0;
    for (std::int64_t instance = 0; instance < count; ++instance) {
      const Role role = roles[offset.wholeAt(instance)];
      if (role == Role::Undefined)
        failUndefined(read, offset.wholeAt(instance), instance);
      data += role == Role::Data;
    }
    if (data == count) {
      const std::span<const double> values = store.values(array);
      return ir::tabulate(count, [&](std::int64_t k) { return values[offset.wholeAt(k)]; });
    }
    if (data > 0 && maySplit)
      throw MixedRead{ir::tabulate(
          count, [&](std::int64_t k) { return roles[offset.wholeAt(k)] == Role::Data; })};
    return load(offset + store.base(array));
  }

  [[noreturn]] void failIndex(const Expr &read, std::size_t axis, std::int64_t instance) {
    const Store::Site site = store.sites[read->id];
    const double index = rewriter(read[axis]).at(instance);
    Diagnostic diagnostic(problem::kIndexRange, site.range, axis + 1, store[site.array].name, index,
                          index == std::floor(index)
                              ? fmt::format("from 1 to {}", store[site.array].extents[axis])
                              : "a whole number");
    if (addsNotes)
      noteValues(store, domain, instance, read[axis], diagnostic);
    if (index == 0)
      diagnostic.hint("indices start at 1");
    diagnostic.raise();
  }

  [[noreturn]] void failUndefined(const Expr &read, std::int64_t offset, std::int64_t instance) {
    const Store::Site site = store.sites[read->id];
    const bool given = store.given.contains(site.array);
    Diagnostic diagnostic(
        problem::kUndefinedElement, site.range, store[site.array].elementName(offset),
        given ? "it is NA in the data and no relation defines it" : "no relation defines it");
    noteValues(store, domain, instance, 0.0, diagnostic);
    if (given)
      diagnostic.hint("give it a value, or give it a distribution so that it is estimated");
    diagnostic.raise();
  }

  Store &store;
  const Domain &domain;
  bool maySplit;
};

void split(Store &store, const Domain &domain, const std::vector<Expr> &roots, int &splitsLeft,
           std::vector<Piece> &pieces) {
  try {
    Resolver resolver(store, domain, splitsLeft > 0);
    std::vector<Expr> bound;
    std::ranges::transform(roots, std::back_inserter(bound), std::ref(resolver.rewriter));
    pieces.push_back({domain, std::move(bound)});
  } catch (const MixedRead &mixed) {
    --splitsLeft;
    for (const double side : {1, 0}) {
      const auto onSide = [&](std::int64_t k) { return mixed.isData.at(k) == side; };
      split(store, domain.restrictedTo(ir::instancesWhere(domain.count, onSide)), roots, splitsLeft,
            pieces);
    }
  }
}

/// Notes the value of each element of data that `expr` reads at the one instance of `domain`.
void noteReads(Store &store, const Domain &domain, const Expr &expr, Diagnostic &diagnostic) {
  constexpr std::size_t kMostNotes = 8;
  for (const Expr &read : nodesOf({expr}, Op::Read)) {
    const int array = store.sites[read->id].array;
    Resolver resolver(store, domain, false);
    resolver.addsNotes = false;
    const Resolver::Address place = resolver.address(read);
    const std::int32_t offset = place.known.wholeAt(0);
    if (!place.offset.is(0) || store.roles(array)[offset] != Role::Data ||
        store[array].name.empty() || diagnostic.notes.size() >= kMostNotes)
      continue;
    std::string text =
        fmt::format("`{}` is {}", store[array].elementName(offset), store.values(array)[offset]);
    if (const auto given = store.given.find(array);
        given != store.given.end() && given->second->range.file)
      text += fmt::format(", from {}", given->second->range.file->name);
    if (std::ranges::count(diagnostic.notes, text, &Diagnostic::Note::text) > 0)
      continue;
    diagnostic.note(text);
    for (const Store::Derivation &step : store.derivations)
      for (std::int32_t k = 0; step.array == array && k < step.domain.count; ++k)
        if (step.offset.wholeAt(k) == offset)
          noteReads(store, step.domain.restrictedTo({&k, 1}), step.value, diagnostic);
  }
}

} // namespace

std::vector<Piece> resolve(Store &store, const Domain &domain, const std::vector<Expr> &roots,
                           int mostPieces) {
  std::vector<Piece> pieces;
  int splitsLeft = mostPieces - 1;
  if (domain.count > 0)
    split(store, domain, roots, splitsLeft, pieces);
  return pieces;
}

Expr resolveWhole(Store &store, const Domain &domain, const Expr &expr) {
  return Resolver(store, domain, false).rewriter(expr);
}

Expr resolveOffset(Store &store, const Domain &domain, const Expr &read) {
  return Resolver(store, domain, false).address(read).known;
}

void noteValues(Store &store, const Domain &domain, std::int64_t instance, const Expr &expr,
                Diagnostic &diagnostic) {
  if (std::string counters = domain.describe(instance); !counters.empty())
    diagnostic.note(std::move(counters));
  const auto only = static_cast<std::int32_t>(instance);
  noteReads(store, domain.restrictedTo({&only, 1}), expr, diagnostic);
}

std::optional<std::int64_t> firstFailure(const Expr &condition) {
  const std::int64_t count = condition->column ? condition->column->size : 1;
  for (std::int64_t instance = 0; instance < count; ++instance)
    if (condition.at(instance) == 0)
      return instance;
  return std::nullopt;
}

} // namespace lacewing::bind
