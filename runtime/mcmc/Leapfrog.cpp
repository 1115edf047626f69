#include "runtime/mcmc/Leapfrog.h"

#include "runtime/math/Lanes.h"

#include <algorithm>
#include <span>

namespace lacewing::runtime {
namespace {

/// Appends four rows of a matrix, from column `begin` to `end`, one column after another.
template <typename Entry>
void packPanel(std::vector<double> &packed, std::size_t row, std::size_t begin, std::size_t end,
               Entry entry) {
  for (std::size_t column = begin; column < end; ++column)
    for (std::size_t lane = 0; lane < kLaneCount; ++lane)
      packed.push_back(entry(row + lane, column));
}

/// Multiplies the next panel of `count` columns by `vector`, and moves `panel` past it.
[[gnu::always_inline]] inline void multiplyPanel(const double *&panel, const double *vector,
                                                 std::size_t count, Lanes &product) {
  Lanes a{}, b{}, c{}, d{};
  for (std::size_t j = 0; j < count; j += 4, panel += 4 * kLaneCount) {
    a += lanesAt(panel) * vector[j];
    b += lanesAt(panel + kLaneCount) * vector[j + 1];
    c += lanesAt(panel + 2 * kLaneCount) * vector[j + 2];
    d += lanesAt(panel + 3 * kLaneCount) * vector[j + 3];
  }
  product = (a + b) + (c + d);
}

/// Applies a whitened gradient to four elements of the momenta, and adds up their squares.
[[gnu::always_inline]] inline void kick(const Leapfrog::Pass &pass, std::size_t i,
                                        const Lanes &force, double lag, double step,
                                        Lanes &squares) {
  const Lanes momentum = lanesAt(pass.momentumBefore + i) + lag * force;
  squares += momentum * momentum;
  lanesAt(pass.momentum + i) = momentum;
  lanesAt(pass.momentumAfter + i) = momentum + step / 2 * force;
}

LACEWING_VECTORISED double advanceDense(const Leapfrog::Pass &pass, double lag, double step,
                                        std::size_t length, const double *lower,
                                        const double *upper) {
  Lanes squares{}, product{};
  for (std::size_t i = 0; i < length; i += kLaneCount) {
    multiplyPanel(upper, pass.gradient + i, length - i, product);
    kick(pass, i, product, lag, step, squares);
  }
  for (std::size_t i = 0; i < length; i += kLaneCount) {
    multiplyPanel(lower, pass.momentumAfter, i + kLaneCount, product);
    lanesAt(pass.nextPosition + i) = lanesAt(pass.position + i) + step * product;
  }
  return sumOf(squares);
}

/// Positions start at element `first` and momenta at `firstMomentum`.
LACEWING_VECTORISED double advanceDiagonal(const Leapfrog::Pass &vectors, double lag, double step,
                                           std::span<const double> scales, std::size_t first,
                                           std::size_t firstMomentum) {
  // A local copy stays in registers, since no store can alias it.
  const Leapfrog::Pass pass{vectors.position + first,
                            vectors.gradient + first,
                            vectors.momentumBefore + firstMomentum,
                            vectors.momentum + firstMomentum,
                            vectors.momentumAfter + firstMomentum,
                            vectors.nextPosition + first};
  Lanes squares{};
  for (std::size_t i = 0; i < scales.size(); i += kLaneCount) {
    const Lanes scale = lanesAt(&scales[i]);
    kick(pass, i, scale * lanesAt(pass.gradient + i), lag, step, squares);
    const Lanes velocity = scale * lanesAt(pass.momentumAfter + i);
    lanesAt(pass.nextPosition + i) = lanesAt(pass.position + i) + step * velocity;
  }
  return sumOf(squares);
}

} // namespace

void Leapfrog::setMetric(const Metric &metric) {
  denseCount_ = metric.denseCount;
  diagonalCount_ = metric.scales.size();
  denseLength_ = paddedToLanes(denseCount_);
  scales_ = metric.scales;
  scales_.resize(paddedToLanes(diagonalCount_));

  const auto factor = [&](std::size_t row, std::size_t column) {
    return row < denseCount_ && column <= row ? metric.factor[column * denseCount_ + row] : 0;
  };
  lower_.clear();
  upper_.clear();
  for (std::size_t row = 0; row < denseLength_; row += kLaneCount) {
    packPanel(lower_, row, 0, row + kLaneCount, factor);
    packPanel(upper_, row, row, denseLength_,
              [&](std::size_t i, std::size_t j) { return factor(j, i); });
  }
}

void Leapfrog::drawMomentum(Random &random, double *momentum) const {
  // A divergence may have left NaN in the padding.
  std::fill(momentum + denseCount_, momentum + denseLength_, 0.0);
  std::fill(momentum + denseLength_ + diagonalCount_, momentum + length(), 0.0);
  random.fillNormal({momentum, denseCount_});
  random.fillNormal({momentum + denseLength_, diagonalCount_});
}

double Leapfrog::advance(const Pass &pass, double lag, double step) const {
  // The dense block goes first, because its padding overlaps the positions that follow it.
  double squares = 0;
  if (denseCount_ > 0)
    squares += advanceDense(pass, lag, step, denseLength_, lower_.data(), upper_.data());
  if (diagonalCount_ > 0)
    squares += advanceDiagonal(pass, lag, step, scales_, denseCount_, denseLength_);
  return squares / 2;
}

} // namespace lacewing::runtime
