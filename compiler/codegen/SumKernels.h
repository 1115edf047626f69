#pragma once
#include "compiler/analysis/Summation.h"
#include "compiler/codegen/Workshop.h"

namespace lacewing {

/// Gives the tables of a summation a place in memory, and makes the routines that use them.
class SumKernels {
public:
  SumKernels(Workshop &shared, const Summation &summed);

  /// The loops that add the weights to the tables, which the caller may rewrite.
  [[nodiscard]] std::vector<ir::Loop> fills() const;
  [[nodiscard]] runtime::Routine fill(const std::vector<ir::Loop> &loops) const;

  /// Fills the tables, and adds the log of the sum to `result`.
  [[nodiscard]] runtime::Routine addingTo(ir::Cell result, runtime::Routine filling) const;
  /// After that, its derivative in `weight`.
  [[nodiscard]] ir::Expr derivative(const Summation::Weight &weight) const {
    return load(weight.entry + tables, ir::kFinite);
  }

  /// Fills the tables, and draws the variables.
  [[nodiscard]] runtime::Routine drawing(runtime::Routine filling) const;
  [[nodiscard]] runtime::Routine drawing() const { return drawing(fill(fills())); }

private:
  Workshop &workshop;
  const Summation &summation;
  std::shared_ptr<const runtime::TableSum> sum;
  ir::Cell tables;
};

} // namespace lacewing
