#include "runtime/plot/Sample.h"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace lacewing::runtime {
namespace {

constexpr int kCurvePoints = 201;
constexpr std::size_t kFewValues = 12;

std::vector<double> concatenated(std::span<const std::vector<double>> chains) {
  std::vector<double> draws;
  for (const std::vector<double> &chain : chains)
    draws.insert(draws.end(), chain.begin(), chain.end());
  return draws;
}

} // namespace

Sample::Sample(std::span<const double> draws) {
  std::vector<double> drawable;
  std::ranges::copy_if(draws, std::back_inserter(drawable), isDrawable);
  undrawable_ = draws.size() - drawable.size();
  whole_ = std::ranges::all_of(
      drawable, [](double value) { return value == std::floor(value) && std::abs(value) < 1e12; });
  sorted_ = sortDraws(drawable);
}

Sample::Sample(std::span<const std::vector<double>> chains) : Sample(concatenated(chains)) {}

double Sample::quantile(double probability) const { return quantileOf(sorted_, probability); }

bool Sample::isDiscrete() const {
  std::size_t values = 1;
  for (std::size_t i = 1; i < sorted_.size() && values <= kFewValues; ++i)
    values += sorted_[i].value != sorted_[i - 1].value ? 1 : 0;
  return whole_ || values <= kFewValues;
}

std::span<const IndexedDraw> Sample::within(Extent extent) const {
  const auto first = std::ranges::lower_bound(sorted_, extent.low, {}, &IndexedDraw::value);
  return {first,
          std::ranges::upper_bound(first, sorted_.end(), extent.high, {}, &IndexedDraw::value)};
}

Extent Sample::bulk(double reach) const {
  const Extent core{quantile(0.025), quantile(0.975)};
  if (core.width() == 0 || (whole_ && range().width() <= kFewValues))
    return range();
  const std::span<const IndexedDraw> kept = within(core.padded(reach));
  return kept.empty() ? range() : Extent{kept.front().value, kept.back().value};
}

double Sample::bandwidth() const {
  // The normal reference rule. Its scale comes from the narrowest interval with a third of the
  // draws, which is 0.861 sd for a normal, and is not inflated by heavy tails or a second mode.
  const std::size_t third = (sorted_.size() + 1) / 3;
  double narrowest = range().width();
  for (std::size_t i = 0; i + third < sorted_.size(); ++i)
    narrowest = std::min(narrowest, sorted_[i + third].value - sorted_[i].value);
  return 1.06 * narrowest / 0.861 * std::pow(sorted_.size(), -0.2);
}

Curve Sample::density(Extent view) const {
  return densityOver({std::max(view.low, range().low), std::min(view.high, range().high)});
}

Curve Sample::densityOver(Extent extent) const {
  if (!(extent.width() > 0))
    return {extent, {}};
  // Each draw is shared between its two nearest points. The points at the ends have half a cell.
  constexpr int kLast = kCurvePoints - 1;
  std::vector<double> masses(kCurvePoints);
  for (const IndexedDraw &draw : within(extent)) {
    const double place = extent.shareOf(draw.value) * kLast;
    const int below = std::min(static_cast<int>(place), kLast - 1);
    masses[below] += below + 1 - place;
    masses[below + 1] += place - below;
  }
  const double step = extent.width() / kLast;
  const double sd = std::clamp(bandwidth() / step, 1.0, kLast / 4.0);
  std::vector<double> kernel(kCurvePoints);
  for (int gap = 0; gap <= kLast; ++gap)
    kernel[gap] = std::exp(-0.5 * (gap / sd) * (gap / sd));

  Curve curve{extent, std::vector<double>(kCurvePoints)};
  for (int point = 0; point <= kLast; ++point) {
    // Moments of the part of the kernel that is inside, and of the draws under it.
    double a0 = 0, a1 = 0, a2 = 0, m0 = 0, m1 = 0;
    for (int other = 0; other <= kLast; ++other) {
      const double gap = other - point;
      const double weight = kernel[std::abs(other - point)];
      const double cell = other == 0 || other == kLast ? weight / 2 : weight;
      a0 += cell;
      a1 += cell * gap;
      a2 += cell * gap * gap;
      m0 += weight * masses[other];
      m1 += weight * masses[other] * gap;
    }
    const double level = m0 / a0;
    const double linear = (a2 * m0 - a1 * m1) / (a0 * a2 - a1 * a1);
    if (level > 0)
      curve.heights[point] = (linear >= level ? linear : level * std::exp(linear / level - 1)) /
                             (step * sorted_.size());
  }
  return curve;
}

Histogram Sample::histogram(Extent view, int most) const {
  int bins = std::max(most, 1);
  if (whole_) {
    const double low = std::ceil(view.low);
    const double values = std::max(std::floor(view.high) - low + 1, 1.0);
    const double each = std::ceil(values / bins);
    bins = static_cast<int>(std::ceil(values / each));
    view = {low - 0.5, low - 0.5 + bins * each};
  } else {
    view = view.padded(0);
  }
  Histogram histogram{view, std::vector<double>(bins)};
  for (const IndexedDraw &draw : within(view))
    ++histogram.heights[std::min(static_cast<int>(view.shareOf(draw.value) * bins), bins - 1)];
  for (double &height : histogram.heights)
    height /= sorted_.size() * (view.width() / bins);
  return histogram;
}

} // namespace lacewing::runtime
