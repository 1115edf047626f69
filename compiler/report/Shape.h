#pragma once
#include "compiler/report/Chart.h"
#include "runtime/inla/Marginal.h"
#include "runtime/plot/Sample.h"

namespace lacewing::report {

/// The outline of a distribution.
struct Shape {
  std::vector<Point> points;

  /// Over `view`: steps for a discrete sample, and otherwise a curve.
  [[nodiscard]] static Shape of(const runtime::Sample &sample, Extent view);
  [[nodiscard]] static Shape of(const runtime::Histogram &histogram);
  [[nodiscard]] static Shape of(const runtime::Curve &curve);
  /// Without its far tails.
  [[nodiscard]] static Shape of(const runtime::Marginal &marginal);

  /// It must have points.
  [[nodiscard]] Extent extent() const { return {points.front().x, points.back().x}; }
  [[nodiscard]] double peak() const;
};

/// For heights from 0 to `peak`, which need no numbers.
[[nodiscard]] inline Scale densityScale(double peak) { return {{0, 1.06 * peak}, {}}; }

} // namespace lacewing::report
