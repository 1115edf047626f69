#pragma once
#include "compiler/ir/Loop.h"

namespace lacewing {

/// How the addresses in a column run within each block of consecutive instances.
enum class Stride : std::uint8_t { Same, Next, Scattered };
/// Over the whole blocks among the first `count` instances.
[[nodiscard]] Stride strideOf(const ir::Expr &addresses, std::int64_t count, int block);

/// The same for an access in the loop at hand.
using StrideFinder = std::function<Stride(const ir::Expr &access)>;

struct OrderedLoop {
  ir::Loop loop;
  /// A multiple of the block. The instances from there on are few, and run one at a time.
  std::int64_t blocked = 0;
};

/// Sorts the instances of a loop by one of its indices, if that turns gathers and scatters into
/// accesses to one cell or to consecutive ones, as for a two-way table or for long groups.
[[nodiscard]] OrderedLoop orderRows(const ir::Loop &loop, int block);

} // namespace lacewing
