#include "compiler/report/Shape.h"

#include <cmath>

namespace lacewing::report {

Shape Shape::of(const runtime::Sample &sample, Extent view) {
  if (!sample.isDiscrete())
    if (Shape curve = of(sample.density(view)); !curve.points.empty())
      return curve;
  return of(sample.histogram(view, 50));
}

Shape Shape::of(const runtime::Histogram &histogram) {
  Shape shape;
  for (std::size_t bin = 0; bin < histogram.heights.size(); ++bin)
    for (const std::size_t edge : {bin, bin + 1})
      shape.points.push_back({histogram.edge(edge), histogram.heights[bin]});
  return shape;
}

Shape Shape::of(const runtime::Curve &curve) {
  Shape shape;
  for (std::size_t k = 0; k < curve.heights.size(); ++k)
    shape.points.push_back({curve.placeOf(k), curve.heights[k]});
  return shape;
}

Shape Shape::of(const runtime::Marginal &marginal) {
  const Extent view = Extent{marginal.summary.q025, marginal.summary.q975}.padded(0.5);
  Shape shape;
  for (const auto &[value, density] : marginal.density)
    if (view.holds(value) && std::isfinite(density))
      shape.points.push_back({value, density});
  return shape;
}

double Shape::peak() const {
  double highest = 0;
  for (const Point &point : points)
    highest = std::fmax(highest, point.y);
  return highest;
}

} // namespace lacewing::report
