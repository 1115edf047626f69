#pragma once
#include "runtime/math/SparseCholesky.h"
#include "runtime/mcmc/Target.h"

namespace lacewing::runtime {

/// A sparse Hessian from a few differences of the gradient (Coleman and Moré 1984). Coordinates of
/// one colour move together, and each entry is read from the column of the coordinate with more
/// neighbours. So an arrow or a band takes as many gradients as it is wide.
class SparseHessian {
public:
  explicit SparseHessian(const SparsePattern &pattern);

  [[nodiscard]] std::size_t colourCount() const { return colours.size(); }
  /// The negated Hessian by slot, given the gradient at `position` and a rough conditional sd for
  /// each coordinate. False if a gradient was not finite.
  [[nodiscard]] bool evaluate(Target &target, std::span<const double> position,
                              std::span<const double> gradient, std::span<const double> sd,
                              std::span<double> out) const;

private:
  struct Reading {
    std::int32_t row;
    std::int32_t column;
    std::int32_t slot;
  };
  struct Colour {
    std::vector<std::int32_t> columns;
    std::vector<Reading> readings;
  };

  std::vector<Colour> colours;
};

} // namespace lacewing::runtime
