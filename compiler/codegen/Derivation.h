#pragma once
#include "compiler/codegen/Workshop.h"
#include "runtime/mcmc/KeptDraws.h"

/// Wide monitors, such as the fitted values of a regression, are often functions of a few cells.
/// Then only those are stored, and the monitors are computed from them whenever they are read.
namespace lacewing {

/// The cells from which all of `recorded` follow; `recorded` itself unless that saves much.
[[nodiscard]] std::vector<ir::Cell> cellsToStore(const ir::Program &program,
                                                 std::span<const ir::Cell> recorded);

/// `stored` is from cellsToStore(). The same further cells may have been added to both.
[[nodiscard]] runtime::Derivation
buildDerivation(Workshop &workshop, std::vector<ir::Cell> recorded, std::vector<ir::Cell> stored);

} // namespace lacewing
