#include "runtime/inla/Lattice.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

namespace lacewing::runtime {
namespace {

/// The masses before each of some consecutive bins, and then 1.
class Cumulative {
public:
  explicit Cumulative(const std::vector<double> &masses) : before(masses.size() + 1) {
    std::partial_sum(masses.begin(), masses.end(), before.begin() + 1);
    for (double &mass : before)
      mass /= before.back();
  }

  /// The bin of a quantile, and how far through it that lies.
  [[nodiscard]] std::pair<std::size_t, double> locate(double probability) const {
    const auto above = std::upper_bound(before.begin() + 1, before.end() - 1, probability);
    const double mass = above[0] - above[-1];
    return {above - before.begin() - 1, mass > 0 ? (probability - above[-1]) / mass : 0.5};
  }

private:
  std::vector<double> before;
};

/// The cubic through the four values nearest to `x`, which counts from the first; exact for a
/// normal.
double interpolate(std::span<const double> values, double x) {
  const auto size = static_cast<int>(values.size());
  const int count = std::min(size, 4);
  const int first = std::clamp(static_cast<int>(x) - 1, 0, size - count);
  double sum = 0;
  for (int i = first; i < first + count; ++i) {
    double basis = values[i];
    for (int j = first; j < first + count; ++j)
      basis *= j == i ? 1 : (x - j) / (i - j);
    sum += basis;
  }
  // Where the density falls off a cliff, a cubic would overshoot.
  const int below = std::min(static_cast<int>(x), size - 1);
  return std::min(sum, std::max(values[below], values[std::min(below + 1, size - 1)]) + 0.25);
}

class Lattice {
public:
  Lattice(Explorer &source, std::span<const Mode> modes, double stretch)
      : explorer(source), size(modes[0].position.size()), origin(modes[0].position) {
    for (std::size_t axis = 0; axis < size; ++axis) {
      // Functions of a logarithm change over about one unit, however wide its posterior is.
      logarithmic.push_back(!explorer.main.laplace.model.kinds[axis].raw || modes[0].sd[axis] < 3);
      spacing.push_back(!logarithmic[axis] ? INFINITY : (size > 2 ? 0.75 : 0.5));
      for (const Mode &mode : modes)
        spacing[axis] = std::min(spacing[axis], (size > 1 ? 1.1 : 0.8) * mode.sd[axis]);
      spacing[axis] *= stretch;
    }
    for (const Mode &mode : modes) {
      Index index(size);
      for (std::size_t axis = 0; axis < size; ++axis)
        index[axis] =
            static_cast<int>(std::lround((mode.position[axis] - origin[axis]) / spacing[axis]));
      offer(index, explorer.centre, 0);
    }
  }

  /// Wave by wave, each point starting from the field of the neighbour that offered it.
  bool spread(std::size_t mostPoints) {
    double top = -INFINITY;
    while (!pending.empty()) {
      if (indices.size() > mostPoints)
        return false;
      const std::size_t first = points.size();
      std::vector<Explorer::Visit> wave = explorer.visit(std::exchange(pending, {}), true);
      std::vector<std::size_t> order;
      for (Explorer::Visit &visit : wave) {
        if (!std::isfinite(visit.point.logDensity))
          return false;
        top = std::max(top, visit.point.logDensity);
        for (const double step : spacing)
          visit.point.logVolume += std::log(step);
        order.push_back(points.size());
        points.push_back(std::move(visit.point));
      }
      std::ranges::stable_sort(order, std::greater(), [&](auto k) { return points[k].logDensity; });
      for (const std::size_t k : order)
        offerNeighbours(indices[k], wave[k - first].sites, top - points[k].logDensity);
    }
    return true;
  }

  /// Between neighbours that matter, the log density must be nearly quadratic at the scale of the
  /// spacing, and the marginals of the field must overlap.
  [[nodiscard]] bool isResolved(std::span<const double> weights) const {
    constexpr double kMostCurvature = 4;
    const auto overlap = [](const SkewedNormal &a, const SkewedNormal &b) {
      return std::abs(a.mean - b.mean) <= 2 * std::max(a.sd, b.sd);
    };
    const double heaviest = std::ranges::max(weights);
    for (std::size_t k = 0; k < points.size(); ++k)
      for (std::size_t axis = 0; axis < size && weights[k] > 0.3 * heaviest; ++axis) {
        double curvature = 0;
        for (const int side : {-1, 1}) {
          const DesignPoint *next = neighbour(k, axis, side);
          if (!next || !std::ranges::equal(points[k].marginals, next->marginals, overlap))
            return false;
          curvature += points[k].logDensity - next->logDensity;
        }
        if (curvature > kMostCurvature)
          return false;
      }
    return true;
  }

  /// The sums over the lines across an axis are its marginal density, which is interpolated.
  [[nodiscard]] std::function<double(double)> quantilesOf(std::size_t axis,
                                                          std::span<const double> weights) const {
    constexpr int kBinsPerLine = 32;
    const auto [lowest, highest] =
        std::ranges::minmax(indices, {}, [&](const Index &index) { return index[axis]; });
    std::vector<double> lines(highest[axis] - lowest[axis] + 1, 1e-20);
    for (std::size_t k = 0; k < weights.size(); ++k)
      lines[indices[k][axis] - lowest[axis]] += weights[k];
    for (double &mass : lines)
      mass = std::log(mass);
    std::vector<double> bins;
    for (int bin = 0; bin < (std::ssize(lines) - 1) * kBinsPerLine; ++bin)
      bins.push_back(std::exp(interpolate(lines, (bin + 0.5) / kBinsPerLine)));
    return [masses = Cumulative(bins), start = origin[axis] + lowest[axis] * spacing[axis],
            width = spacing[axis] / kBinsPerLine](double z) {
      const auto [bin, inside] = masses.locate(normalCdf(z));
      return start + width * (static_cast<double>(bin) + inside);
    };
  }

  /// Within the cell of each point, the log density is taken to be its tangent plane. Flat cells
  /// would widen a contrast of correlated hyperparameters.
  [[nodiscard]] decltype(Design::draw) drawer(std::vector<double> masses) const {
    std::vector<double> centres, rises;
    for (std::size_t k = 0; k < points.size(); ++k)
      for (std::size_t axis = 0; axis < size; ++axis) {
        const DesignPoint *above = neighbour(k, axis, 1);
        const DesignPoint *below = neighbour(k, axis, -1);
        const double gap =
            (above ? *above : points[k]).logDensity - (below ? *below : points[k]).logDensity;
        const double rise = std::clamp(above && below ? gap / 2 : gap, -4.0, 4.0);
        rises.push_back(std::abs(rise) < 1e-6 ? 1e-6 : rise);
        centres.push_back(points[k].position[axis]);
        masses[k] *= std::sinh(rises.back() / 2) / (rises.back() / 2);
      }
    return [cells = Cumulative(masses), centres, rises,
            widths = spacing](std::span<const double> uniforms) {
      std::size_t at = cells.locate(uniforms[0]).first * widths.size();
      std::vector<double> position;
      for (std::size_t axis = 0; axis < widths.size(); ++axis, ++at) {
        const double inside = std::log1p(uniforms[axis + 1] * std::expm1(rises[at])) / rises[at];
        position.push_back(centres[at] + widths[axis] * (inside - 0.5));
      }
      return position;
    };
  }

  std::vector<DesignPoint> points;

private:
  using Index = std::vector<int>;

  /// `drop` is how far the log density of the point that offers it lies below the top.
  void offer(const Index &index, std::shared_ptr<const Sites> start, double drop) {
    if (!places.emplace(index, indices.size()).second)
      return;
    indices.push_back(index);
    Explorer::Request &request = pending.emplace_back(Explorer::Request{origin, std::move(start)});
    int away = 0;
    int offAxis = 0;
    for (std::size_t axis = 0; axis < size; ++axis) {
      request.position[axis] += spacing[axis] * index[axis];
      away += std::abs(index[axis]);
      offAxis += index[axis] != 0 ? 1 : 0;
    }
    request.effort.slack = std::exp(drop);
    request.effort.refine =
        explorer.doubtsRule && away > 0 && away % (offAxis > 1 ? 4 : 2) == 0 && drop < 6;
  }

  void offerNeighbours(Index index, const std::shared_ptr<const Sites> &sites, double drop) {

    double reach = 0;
    for (std::size_t axis = 0; axis < size; ++axis)
      reach = std::max(reach, logarithmic[axis] ? std::abs(index[axis] * spacing[axis]) : 0);
    for (std::size_t axis = 0; axis < size && drop < gridDepth(reach); ++axis)
      for (const int move : {1, -2, 1}) {
        index[axis] += move;
        offer(index, sites, drop);
      }
  }

  [[nodiscard]] const DesignPoint *neighbour(std::size_t k, std::size_t axis, int side) const {
    Index index = indices[k];
    index[axis] += side;
    const auto found = places.find(index);
    return found == places.end() ? nullptr : &points[found->second];
  }

  Explorer &explorer;
  std::size_t size;
  std::vector<double> origin;
  std::vector<double> spacing;
  std::vector<bool> logarithmic;
  /// Of the points, and then of those that are pending.
  std::vector<Index> indices;
  std::map<Index, std::size_t> places;
  std::vector<Explorer::Request> pending;
};

} // namespace

std::optional<Design> coverWithLattice(Explorer &explorer, std::span<const Mode> modes,
                                       std::size_t mostPoints) {
  // A narrow posterior is close to normal, and needs fewer points. A finer grid is a second try.
  const std::size_t size = modes[0].position.size();
  const bool narrow =
      size == 1 && !explorer.main.laplace.model.kinds[0].raw && modes[0].sd[0] < 0.05;
  for (const double stretch : {narrow ? 1.6 : 1.0, size > 2 ? 0.7 : 0.5}) {
    Lattice lattice(explorer, modes, stretch);
    if (!lattice.spread(mostPoints))
      break;
    const std::vector<double> weights = Weighted(lattice.points).weights;
    if (!lattice.isResolved(weights))
      continue;
    Design design{{}, {}, lattice.drawer(weights)};
    for (std::size_t axis = 0; axis < size; ++axis)
      design.axes.push_back(lattice.quantilesOf(axis, weights));
    design.points = std::move(lattice.points);
    return design;
  }
  return std::nullopt;
}

} // namespace lacewing::runtime
