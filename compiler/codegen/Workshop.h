#pragma once
#include "compiler/analysis/Blankets.h"
#include "compiler/ir/Loop.h"

#include <array>

namespace lacewing {

/// What the builders of samplers share: the program, the backend, and the layout of a chain's
/// memory.
///
/// Memory holds the program's cells and room for as many again, then two shadows of all those for
/// adjoints and coefficients, then scratch. Pages that are never touched cost nothing.
class Workshop {
public:
  Workshop(const Dependence &graph, ir::Backend &kernels);

  /// New cells that have shadows.
  [[nodiscard]] ir::Cell shadowed(std::int64_t count);
  [[nodiscard]] ir::Cell scratch(std::int64_t count);
  /// How far after a cell its shadows lie.
  [[nodiscard]] std::array<ir::Cell, 2> shifts() const { return {span, 2 * span}; }
  [[nodiscard]] std::size_t memorySize() const { return nextScratch; }

  [[nodiscard]] const Blankets &blankets();
  [[nodiscard]] runtime::Routine compile(std::span<const ir::Computation> plates) const {
    return compilePlates(backend, plates);
  }

  /// The density without the terms and conditions that do not involve `unknowns`.
  [[nodiscard]] ir::Density partInvolving(ir::Density density, const UnknownSet &unknowns) const {
    return partOf(std::move(density), unknowns, true);
  }
  /// What that leaves out.
  [[nodiscard]] ir::Density partFreeOf(ir::Density density, const UnknownSet &unknowns) const {
    return partOf(std::move(density), unknowns, false);
  }
  /// Sums `densities` into a new cell.
  [[nodiscard]] runtime::Total total(std::span<const ir::Density> densities);

  const Dependence &dependence;
  const ir::Program &program;
  ir::Backend &backend;

private:
  [[nodiscard]] ir::Density partOf(ir::Density part, const UnknownSet &unknowns,
                                   bool involving) const;

  ir::Cell span;
  ir::Cell nextShadowed;
  std::int64_t nextScratch;
  std::optional<Blankets> lazyBlankets;
};

/// The effects that add a density to the cell `result`.
[[nodiscard]] std::vector<ir::Effect> densityEffects(const ir::Density &density,
                                                     const ir::Expr &result);

} // namespace lacewing
