#include "runtime/mcmc/SparseHessian.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lacewing::runtime {

SparseHessian::SparseHessian(const SparsePattern &pattern) {
  std::vector<std::vector<std::int32_t>> neighbours(pattern.size());
  for (const auto &[i, j] : pattern.entries()) {
    neighbours[i].push_back(j);
    if (i != j)
      neighbours[j].push_back(i);
  }
  std::vector<std::int32_t> order(pattern.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::int32_t i) { return neighbours[i].size(); });

  // A row is read at the colours of the columns that come no later than itself. No other column
  // that reaches the row may have one of those.
  std::vector<std::vector<std::int32_t>> readAt(pattern.size());
  std::vector<bool> done(pattern.size());
  std::vector<std::int32_t> barredFor;
  for (const std::int32_t column : order) {
    for (const std::int32_t row : neighbours[column])
      for (const std::int32_t colour : readAt[row])
        barredFor[colour] = column;
    const auto colour = static_cast<std::int32_t>(
        std::ranges::find_if(barredFor, [&](std::int32_t barred) { return barred != column; }) -
        barredFor.begin());
    if (colour == std::ssize(colours)) {
      colours.emplace_back();
      barredFor.push_back(-1);
    }
    colours[colour].columns.push_back(column);
    for (const std::int32_t row : neighbours[column])
      if (!done[row]) {
        readAt[row].push_back(colour);
        colours[colour].readings.push_back({row, column, pattern.slot(row, column)});
      }
    done[column] = true;
  }
}

bool SparseHessian::evaluate(Target &target, std::span<const double> position,
                             std::span<const double> gradient, std::span<const double> sd,
                             std::span<double> out) const {
  std::vector<double> moved(position.begin(), position.end());
  std::vector<double> slopes(position.size());
  for (const Colour &colour : colours) {
    // This balances rounding, which grows with the value, against truncation.
    for (const std::int32_t column : colour.columns)
      moved[column] +=
          1e-6 * std::sqrt(sd[column] * std::max(sd[column], std::abs(position[column])));
    if (!std::isfinite(target.evaluate(moved, slopes)))
      return false;
    for (const auto &[row, column, slot] : colour.readings) {
      out[slot] = (gradient[row] - slopes[row]) / (moved[column] - position[column]);
      if (!std::isfinite(out[slot]))
        return false;
    }
    for (const std::int32_t column : colour.columns)
      moved[column] = position[column];
  }
  return true;
}

} // namespace lacewing::runtime
