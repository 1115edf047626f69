#include "runtime/inla/Design.h"

#include "runtime/math/Vectors.h"

#include <numeric>

namespace lacewing::runtime {

Weighted::Weighted(std::span<const DesignPoint> all,
                   const std::function<double(const DesignPoint &)> &change)
    : points(all) {
  for (const DesignPoint &point : points)
    weights.push_back(point.logDensity + point.logVolume + (change ? change(point) : 0));
  const double top = std::ranges::max(weights);
  for (double &weight : weights)
    weight = std::exp(weight - top);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  scale(weights, 1 / total);
  logMass = top + std::log(total);
}

Weighted::Moments Weighted::moments() const {
  const DesignPoint &origin = points[0];
  const std::size_t axes = origin.position.size();
  const std::size_t size = axes + origin.marginals.size();
  const auto partOf = [&](const DesignPoint &point, std::size_t k) {
    return k < axes ? SkewedNormal{point.position[k], 0} : point.marginals[k - axes];
  };
  Moments result{std::vector<double>(size), std::vector<double>(size)};
  for (std::size_t p = 0; p < points.size(); ++p)
    for (std::size_t k = 0; k < size; ++k) {
      const SkewedNormal part = partOf(points[p], k);
      const double offset = part.mean - partOf(origin, k).mean;
      result.mean[k] += weights[p] * offset;
      result.sd[k] += weights[p] * (offset * offset + part.sd * part.sd);
    }
  for (std::size_t k = 0; k < size; ++k) {
    result.sd[k] = std::sqrt(std::max(0.0, result.sd[k] - result.mean[k] * result.mean[k]));
    result.mean[k] += partOf(origin, k).mean;
  }
  return result;
}

double Weighted::Moments::distanceTo(const Moments &other) const {
  double largest = 0;
  for (std::size_t k = 0; k < mean.size(); ++k) {
    const double gap = std::abs(other.mean[k] - mean[k]) + std::abs(other.sd[k] - sd[k]);
    if (std::isnan(gap))
      return INFINITY;
    if (sd[k] > 0)
      largest = std::max(largest, gap / sd[k]);
  }
  return largest;
}

} // namespace lacewing::runtime
