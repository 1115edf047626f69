#pragma once
#include "runtime/mcmc/Families.h"
#include "runtime/mcmc/Sampler.h"

#include <array>

namespace lacewing::runtime {

/// The full conditionals of a variable, as the coefficients of a family's statistics.
struct ConjugateModel {
  struct Colour {
    CellLists members;
    /// Adds up the coefficients for each cell, in the cells that lie `shifts` after it. That of a
    /// log determinant goes with the matrix's first cell.
    Routine coefficients;
  };
  Family family = Family::Normal;
  std::vector<Colour> colours;
  std::array<Cell, 2> shifts{};
  Routine refresh;
  const CellBounds *bounds = nullptr;
};

/// Gibbs sampling: draws each member exactly from its full conditional.
[[nodiscard]] SamplerFactory conjugateSampler(ConjugateModel model);

} // namespace lacewing::runtime
