#include "runtime/inla/Marginal.h"

#include "runtime/math/Special.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace lacewing::runtime {
namespace {

constexpr std::size_t kSummaryScores = 3;
constexpr std::size_t kGridScores = 27;
constexpr double kGridStep = 0.25;

double normalDensity(double z) { return std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi); }

} // namespace

std::span<const double> scoresFor(bool withDensity) {
  static constexpr auto kScores = [] {
    std::array<double, kSummaryScores + kGridScores> scores{-1.959963984540054, 0,
                                                            1.959963984540054};
    for (std::size_t k = 0; k < kGridScores; ++k)
      scores[kSummaryScores + k] = kGridStep * (static_cast<double>(k) - (kGridScores - 1) / 2.0);
    return scores;
  }();
  return std::span(kScores).first(withDensity ? kScores.size() : kSummaryScores);
}

Marginal Marginal::from(double mean, double sd, std::vector<double> quantiles) {
  const std::span grid = std::span(quantiles).subspan(kSummaryScores);
  if (quantiles[0] > quantiles[2]) {
    std::swap(quantiles[0], quantiles[2]);
    std::ranges::reverse(grid);
  }
  Marginal marginal{{mean, sd, quantiles[0], quantiles[1], quantiles[2]}};
  if (std::ranges::adjacent_find(grid, [](double a, double b) { return !(a < b); }) != grid.end())
    return marginal;
  for (std::size_t k = 1; k + 1 < grid.size(); ++k)
    marginal.density.emplace_back(grid[k], normalDensity(scoresFor(true)[kSummaryScores + k]) * 2 *
                                               kGridStep / (grid[k + 1] - grid[k - 1]));
  return marginal;
}

Marginal Marginal::from(const std::function<double(double)> &quantile, bool withDensity) {
  constexpr double kStep = 0.01;
  constexpr int kSteps = 650;
  const double median = quantile(0);
  double first = 0, second = 0;
  for (int k = -kSteps; k <= kSteps; ++k) {
    const double offset = quantile(k * kStep) - median;
    first += kStep * normalDensity(k * kStep) * offset;
    second += kStep * normalDensity(k * kStep) * offset * offset;
  }
  std::vector<double> quantiles;
  std::ranges::transform(scoresFor(withDensity), std::back_inserter(quantiles), quantile);
  return from(median + first, std::sqrt(second - first * first), std::move(quantiles));
}

Marginal Marginal::fromDraws(std::vector<double> draws, bool withDensity) {
  const auto count = static_cast<double>(draws.size());
  if (draws.empty() || std::ranges::any_of(draws, [](double x) { return std::isnan(x); }))
    return {};
  const double origin = std::isfinite(draws[0]) ? draws[0] : 0;
  double offset = 0, squares = 0;
  for (const double x : draws)
    offset += (x - origin) / count;
  for (const double x : draws)
    squares += (x - origin - offset) * (x - origin - offset);
  if (withDensity)
    std::ranges::sort(draws);
  std::vector<double> quantiles;
  for (const double z : scoresFor(withDensity)) {
    const auto place = draws.begin() + static_cast<std::ptrdiff_t>(normalCdf(z) * count);
    if (!withDensity)
      std::ranges::nth_element(draws, place);
    quantiles.push_back(*place);
  }
  return from(origin + offset, std::sqrt(squares / count), std::move(quantiles));
}

} // namespace lacewing::runtime
