#pragma once
#include "compiler/analysis/Terms.h"
#include "compiler/codegen/RowOrder.h"

namespace lacewing {

/// One short machine loop.
struct Pass {
  /// A sum into one cell, as terms whose coefficients are the same at each instance.
  struct Sum {
    ir::Effect effect;
    Terms terms;
  };
  /// Kept in a buffer for later passes over the same tile.
  std::optional<ir::Expr> kept;
  std::vector<ir::Effect> effects;
  std::vector<Sum> sums;
};

/// The effects of `loop` in the form that is emitted. Where `logsAsProducts`, a sum's logarithms
/// are terms of their own.
[[nodiscard]] Pass wholePass(const ir::Loop &loop, bool logsAsProducts);
/// Consecutive instances read consecutive cells.
[[nodiscard]] bool isContiguous(const ir::Expr &access);
[[nodiscard]] bool isLogarithm(const ir::Expr &statistic);

/// Cuts a pass into several, to run in turn on each tile of instances while it is in cache.
///
/// One long body runs slowly: its chain of dependent operations outruns the processor's window, and
/// its sums outnumber the registers. So each costly function gets a loop of its own, as does its
/// argument, and sums are taken a few at a time.
[[nodiscard]] std::vector<Pass> cutIntoPasses(const Pass &whole, const StrideFinder &strideOf);

} // namespace lacewing
