#include "compiler/bind/PlateBuilder.h"

#include "compiler/bind/Problems.h"

#include <fmt/format.h>

namespace lacewing::bind {

Expr PlateBuilder::known(const Expr &expr, const SourceRange &range) const {
  Expr values = resolveWhole(store, domain, expr);
  if (!values.isData())
    Diagnostic(problem::kNotFixed, range, range.text())
        .hint("loop limits, ranges, sizes and indices on the left cannot depend on unknowns")
        .raise();
  return values;
}

Expr PlateBuilder::knownWhole(const Expr &expr, const SourceRange &range) const {
  Expr values = known(expr, range);
  if (const auto instance = firstFailure(both(isWhole(values), less(abs(values), INFINITY)))) {
    Diagnostic diagnostic(problem::kNotWhole, range, range.text(), values.at(*instance));
    noteValues(store, domain, *instance, expr, diagnostic);
    diagnostic.raise();
  }
  return values;
}

Expr PlateBuilder::remember(const Expr &values) {
  if (values->uniform)
    return values;
  const int axis = store.newAxis();
  domain.axes[axis].values = values;
  return ir::counter(axis);
}

void PlateBuilder::checkShapes(const std::vector<Expr> &a, const std::vector<Expr> &b,
                               const SourceRange &range) const {
  Expr same = 1.0;
  for (std::size_t axis = 0; axis < std::max(a.size(), b.size()); ++axis)
    same = both(same, equal(axis < a.size() ? a[axis] : 1.0, axis < b.size() ? b[axis] : 1.0));
  const std::optional<std::int64_t> instance = firstFailure(known(same, range));
  if (!instance)
    return;
  Diagnostic diagnostic(problem::kShapeMismatch, range, range.text(), describeShape(a, *instance),
                        describeShape(b, *instance));
  noteValues(store, domain, *instance, 0.0, diagnostic);
  diagnostic.raise();
}

std::string PlateBuilder::describeShape(const std::vector<Expr> &extents,
                                        std::int64_t instance) const {
  std::vector<double> sizes;
  for (const Expr &extent : extents)
    sizes.push_back(resolveWhole(store, domain, extent).at(instance));
  if (sizes.size() < 2)
    return sizes.empty() ? "a scalar" : fmt::format("a vector of {}", sizes[0]);
  return fmt::format("a {} {}", fmt::join(sizes, " by "), sizes.size() == 2 ? "matrix" : "array");
}

Spread PlateBuilder::spread(const std::vector<Expr> &extents, bool isLoop) const {
  if (extents.empty()) {
    std::vector<std::int32_t> starts =
        ir::instancesWhere(domain.count + 1, [](int) { return true; });
    return {{domain, std::move(starts)}, {}};
  }
  std::vector<Expr> sizes;
  std::vector<int> axes;
  std::vector<Expr> position;
  for (const Expr &extent : extents) {
    sizes.push_back(resolveWhole(store, domain, extent));
    if (!isLoop && sizes.back()->range.lower < 1)
      Diagnostic(problem::kEmptyVector, range(), range().text()).raise();
    axes.push_back(store.newAxis());
    position.push_back(ir::counter(axes.back()));
  }
  return {domain.extended(sizes, axes, range()), std::move(position)};
}

void PlateBuilder::compute(const Domain &over, int array, const Expr &offset, const Expr &value,
                           std::vector<ir::Computation> &plates) const {
  Domain pending = over;
  const int axis = store.newAxis();
  pending.axes[axis].values = offset;
  // A cyclic group is bound again once its constant elements are known.
  const std::span<const ir::Role> roles = store.roles(array);
  const std::vector<std::int32_t> open = ir::instancesWhere(
      over.count, [&](std::int64_t k) { return roles[offset.wholeAt(k)] != ir::Role::Data; });
  if (std::ssize(open) < over.count)
    pending = pending.restrictedTo(open);

  for (const Piece &piece : resolve(store, pending, {ir::counter(axis), value})) {
    const Expr &place = piece.roots[0];
    const Expr &result = piece.roots[1];
    if (!result.isData()) {
      plates.push_back({origin, piece.domain.count, place + store.base(array), result});
      continue;
    }
    const std::span<double> values = store.values(array);
    const std::span<ir::Role> newRoles = store.roles(array);
    for (std::int64_t k = 0; k < piece.domain.count; ++k) {
      values[place.wholeAt(k)] = result.at(k);
      newRoles[place.wholeAt(k)] = ir::Role::Data;
    }
    store.derivations.push_back({array, piece.domain, place, value});
  }
}

void PlateBuilder::assign(const Tensor &target, const Tensor &value,
                          std::vector<ir::Computation> &plates) const {
  Spread all = spread(target.extents);
  const Expr read = target.at(all.position);
  const int axis = store.newAxis();
  all.domain.axes[axis].values =
      resolveOffset(store, all.domain, read) + store.base(store.sites[read->id].array);
  const Expr element = value.broadcast(all.position);
  for (const Piece &piece : resolve(store, all.domain, {ir::counter(axis), element}))
    plates.push_back({origin, piece.domain.count, piece.roots[0], piece.roots[1]});
}

} // namespace lacewing::bind
