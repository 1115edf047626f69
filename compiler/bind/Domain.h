#pragma once
#include "compiler/ir/Traverse.h"
#include "compiler/syntax/Source.h"

#include <map>

namespace lacewing::bind {

using ir::Expr;

/// The most elements of an array, instances of a relation and cells of a model.
inline constexpr double kMostElements = 4e8;
/// Throws InputError past that.
void checkSize(double elements, const SourceRange &range);

struct Extension;

/// The instances of a relation. Each axis, which ir::counter refers to, is a known value for each
/// instance: a loop counter, a position in a vector, a ragged length. So ragged, triangular and
/// data-driven loops are all just lists.
struct Domain {
  struct Axis {
    Expr values;
    /// Set for a counter that the model names.
    std::string name;
  };
  std::int64_t count = 1;
  std::map<int, Axis> axes;

  [[nodiscard]] Domain restrictedTo(std::span<const std::int32_t> instances) const;
  /// Replaces each instance by a grid whose extents are the known values `extents`. The positions
  /// count from 0, the first fastest, on the axes `newAxes`.
  [[nodiscard]] Extension extended(const std::vector<Expr> &extents,
                                   const std::vector<int> &newAxes, const SourceRange &range) const;
  /// "when i = 4, j = 2"; empty outside loops.
  [[nodiscard]] std::string describe(std::int64_t instance) const;
};

struct Extension {
  Domain domain;
  /// Where the grid of each old instance starts, then the new count.
  std::vector<std::int32_t> starts;
};

} // namespace lacewing::bind
