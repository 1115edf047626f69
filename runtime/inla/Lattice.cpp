#include "runtime/inla/Lattice.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace lacewing::runtime {
namespace {

void accumulate(std::vector<double> &masses) {
  masses.insert(masses.begin(), 0);
  std::partial_sum(masses.begin(), masses.end(), masses.begin());
  const double total = masses.back();
  for (double &mass : masses)
    mass /= total;
}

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

} // namespace

std::vector<double> Lattice::position(const Index &index) const {
  std::vector<double> x = origin;
  for (std::size_t axis = 0; axis < x.size(); ++axis)
    x[axis] += spacing[axis] * index[axis];
  return x;
}

std::optional<Lattice> Lattice::cover(std::span<const Mode> modes,
                                      const LogDensityFunction &logDensity) {
  constexpr std::size_t kMostPoints = 6000;
  constexpr double kNegligible = 8.5;
  const std::size_t size = modes[0].position.size();
  std::vector<Mode> kept;
  std::ranges::copy_if(modes, std::back_inserter(kept), [&](const Mode &mode) {
    return mode.logDensity > modes[0].logDensity - 2 * kNegligible;
  });
  Lattice lattice{modes[0].position, std::vector<double>(size, size > 2 ? 0.75 : 0.5), {}};
  for (const Mode &mode : kept)
    for (std::size_t axis = 0; axis < size; ++axis)
      lattice.spacing[axis] =
          std::min(lattice.spacing[axis], (size > 1 ? 1.1 : 0.8) * mode.sd[axis]);

  std::set<Index> seen;
  std::vector<Index> pending;
  const auto offer = [&](const Index &index) {
    if (seen.insert(index).second)
      pending.push_back(index);
  };
  for (const Mode &mode : kept) {
    Index index(size);
    for (std::size_t axis = 0; axis < size; ++axis)
      index[axis] = static_cast<int>(
          std::lround((mode.position[axis] - lattice.origin[axis]) / lattice.spacing[axis]));
    offer(index);
  }
  std::optional<double> reference;
  std::ranges::reverse(pending);
  // Depth first, so that each point is usually next to the last, whose field is a good start.
  while (!pending.empty()) {
    Index index = lattice.points.emplace_back(std::move(pending.back()));
    pending.pop_back();
    const double value = logDensity(lattice.position(index));
    reference = reference.value_or(value);
    if (!std::isfinite(value) || lattice.points.size() > kMostPoints)
      return std::nullopt;
    // The axes are mostly logarithms, so far tails weigh more in moments than in probability.
    double reach = 0;
    for (std::size_t axis = 0; axis < size; ++axis)
      reach = std::max(reach, std::abs(index[axis] * lattice.spacing[axis]));
    for (std::size_t axis = 0;
         axis < size && value + std::min(reach, 4.0) > *reference - kNegligible; ++axis)
      for (const int move : {1, -2, 1}) {
        index[axis] += move;
        offer(index);
      }
  }
  return lattice;
}

AxisMarginal::AxisMarginal(const Lattice &lattice, std::span<const double> weights,
                           std::size_t axis) {
  constexpr int kBinsPerLine = 32;
  const auto [lowest, highest] = std::ranges::minmax(
      lattice.points, {}, [&](const Lattice::Index &index) { return index[axis]; });
  firstLine = lowest[axis];
  lineCdf.resize(highest[axis] - firstLine + 1);
  for (std::size_t k = 0; k < weights.size(); ++k)
    lineCdf[lattice.points[k][axis] - firstLine] += weights[k];
  std::vector<double> logMass;
  for (const double mass : lineCdf)
    logMass.push_back(std::log(std::max(mass, 1e-20)));
  start = lattice.origin[axis] + firstLine * lattice.spacing[axis];
  width = lattice.spacing[axis] / kBinsPerLine;
  for (int bin = 0; bin < (std::ssize(logMass) - 1) * kBinsPerLine; ++bin)
    cdf.push_back(std::exp(interpolate(logMass, (bin + 0.5) / kBinsPerLine)));
  accumulate(lineCdf);
  accumulate(cdf);
}

double AxisMarginal::quantile(double probability) const {
  const auto above = std::upper_bound(cdf.begin() + 1, cdf.end() - 1, probability);
  const double mass = above[0] - above[-1];
  const double inside = mass > 0 ? (probability - above[-1]) / mass : 0.5;
  return start + width * (static_cast<double>(above - cdf.begin() - 1) + inside);
}

std::pair<double, double>
AxisMarginal::moments(const std::function<double(double)> &transform) const {
  const double centre = transform(quantile(0.5));
  double first = 0;
  double second = 0;
  for (int bin = 0; bin + 1 < std::ssize(cdf); ++bin) {
    const double deviation = transform(start + width * (bin + 0.5)) - centre;
    first += (cdf[bin + 1] - cdf[bin]) * deviation;
    second += (cdf[bin + 1] - cdf[bin]) * deviation * deviation;
  }
  return {centre + first, std::sqrt(second - first * first)};
}

double AxisMarginal::within(int line, double fraction) const {
  return quantile(std::lerp(lineCdf[line - firstLine], lineCdf[line - firstLine + 1], fraction));
}

} // namespace lacewing::runtime
