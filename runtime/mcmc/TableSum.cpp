#include "runtime/mcmc/TableSum.h"

#include "runtime/math/Limits.h"

#include <cfloat>
#include <numeric>
#include <ranges>

namespace lacewing::runtime {
namespace {

/// Past this, rounding swamps the differences of log gamma that make up the density.
constexpr double kLargestShape = 1e10;

/// Returns the log of the integral, and replaces the coefficients by the means of their statistics.
double integrate(Family family, double &a, double &b) {
  const double shape = a;
  const double other = family == Family::Gamma ? -b : b;
  if (!(shape > 0 && shape < kLargestShape && other > 0))
    return -kInfinity;
  if (family == Family::Gamma) {
    const double logRate = std::log(other);
    a = polygamma(0, shape) - logRate;
    b = shape / other;
    return logGamma(shape) - shape * logRate;
  }
  const double whole = polygamma(0, shape + other);
  a = polygamma(0, shape) - whole;
  b = polygamma(0, other) - whole;
  return other < kLargestShape ? logGamma(shape) + logGamma(other) - logGamma(shape + other)
                               : -kInfinity;
}

} // namespace

double TableSum::sum(double *tables) const {
  double total = counts.sum(tables) + forest.sum(tables);
  for (const auto &[family, first, cells] : effects)
    for (std::size_t k = 0; k < cells.size(); ++k)
      total += integrate(family, tables[first + k], tables[first + cells.size() + k]);
  return total;
}

void TableSum::draw(double *tables, State &state) const {
  counts.draw(tables, state);
  forest.draw(tables, state);
  for (const auto &[family, first, cells] : effects) {
    const Interval interval{DBL_MIN, family == Family::Gamma ? kInfinity : 1 - DBL_EPSILON / 2};
    const auto power = [](double shape) { return std::max(shape, DBL_EPSILON) - 1; };
    for (std::size_t k = 0; k < cells.size(); ++k) {
      const double second = tables[first + cells.size() + k];
      const double x = drawScalar(family, power(tables[first + k]),
                                  family == Family::Gamma ? second : power(second), interval,
                                  state[cells[k]], state.random);
      state[cells[k]] = std::isnan(x) ? state[cells[k]] : x;
    }
  }
  for (const auto &[cell, value] : forced)
    state[cell] = value;
  for (const auto &[cells, values] : histories)
    for (std::size_t next = static_cast<std::size_t>(state[cells[0]]) * cells.size();
         const Cell cell : cells)
      state[cell] = values[next++];
}

std::vector<std::int32_t> TableSum::representatives() const {
  std::vector<std::int32_t> found(known.size());
  std::iota(found.begin(), found.end(), 0);
  for (const DiscreteForest::Layer &layer : std::views::reverse(forest.layers))
    for (std::int32_t node = 0; node < layer.size; ++node)
      for (std::int32_t row = 0; row < (layer.parentStates + 1) * layer.states; ++row)
        found[layer.single + row * layer.size + node] =
            layer.parentStates > 0 ? found[layer.parentEntries[node]] : layer.single + node;
  for (const auto &[family, first, cells] : effects)
    std::iota(found.begin() + first + std::ssize(cells),
              found.begin() + first + 2 * std::ssize(cells), first);
  return found;
}

} // namespace lacewing::runtime
