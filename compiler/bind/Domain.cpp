#include "compiler/bind/Domain.h"

#include "compiler/bind/Problems.h"

namespace lacewing::bind {

void checkSize(double elements, const SourceRange &range) {
  if (!(elements <= kMostElements))
    Diagnostic(problem::kTooLarge, range, range.text(), elements, kMostElements).raise();
}

Domain Domain::restrictedTo(std::span<const std::int32_t> instances) const {
  Domain part{std::ssize(instances), {}};
  if (instances.empty())
    return part;
  ir::Rewriter gather = ir::gathering(instances);
  for (const auto &[id, axis] : axes)
    part.axes[id] = {gather(axis.values), axis.name};
  return part;
}

Extension Domain::extended(const std::vector<Expr> &extents, const std::vector<int> &newAxes,
                           const SourceRange &range) const {
  Expr size = 1.0;
  for (const Expr &extent : extents)
    size = size * extent;
  double total = 0;
  for (std::int64_t instance = 0; instance < count; ++instance)
    total += size.at(instance);
  checkSize(total, range);
  std::vector<std::int32_t> starts(count + 1);
  for (std::int64_t instance = 0; instance < count; ++instance)
    starts[instance + 1] = starts[instance] + size.wholeAt(instance);
  std::vector<std::int32_t> parents(starts.back());
  for (std::int32_t instance = 0; instance < count; ++instance)
    std::fill(parents.begin() + starts[instance], parents.begin() + starts[instance + 1], instance);
  Domain grid = restrictedTo(parents);
  Expr stride = 1.0;
  for (std::size_t axis = 0; axis < extents.size() && grid.count > 0; ++axis) {
    const auto position = [&](std::int64_t k) {
      const std::int32_t parent = parents[k];
      return static_cast<std::int32_t>(k - starts[parent]) / stride.wholeAt(parent) %
             extents[axis].wholeAt(parent);
    };
    grid.axes[newAxes[axis]].values = count == 1 && extents.size() == 1
                                          ? ir::sequence(grid.count, 0)
                                          : ir::tabulate(grid.count, position);
    stride = stride * extents[axis];
  }
  return {std::move(grid), std::move(starts)};
}

std::string Domain::describe(std::int64_t instance) const {
  std::string text;
  for (const auto &[id, axis] : axes)
    if (!axis.name.empty())
      text += fmt::format("{}{} = {}", text.empty() ? "when " : ", ", axis.name,
                          axis.values.at(instance));
  return text;
}

} // namespace lacewing::bind
