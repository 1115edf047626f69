#include "runtime/plot/Mixing.h"

#include "runtime/diagnostics/CentredChains.h"
#include "runtime/math/Limits.h"
#include "runtime/plot/Sample.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lacewing::runtime {
namespace {

/// Gives the values mean 0 and sum of squares 1, if they can have them.
bool standardise(std::vector<double> &values) {
  if (values.empty())
    return false;
  centre(values);
  const double norm = std::sqrt(sumOfSquares(values));
  for (double &value : values)
    value /= norm;
  return isPositiveFinite(norm);
}

} // namespace

std::vector<std::optional<Extent>> envelopeOf(std::span<const double> chain, std::size_t count) {
  std::vector<std::optional<Extent>> runs(std::min(count, chain.size()));
  for (std::size_t draw = 0; draw < chain.size() && count > 0; ++draw) {
    if (!isDrawable(chain[draw]))
      continue;
    std::optional<Extent> &run = runs[draw * runs.size() / chain.size()];
    const Extent point{chain[draw], chain[draw]};
    run = run.value_or(point).joined(point);
  }
  return runs;
}

Autocorrelation autocorrelationOf(std::span<const std::vector<double>> chains, std::size_t lags) {
  std::vector<std::vector<double>> usable;
  for (std::vector<double> chain : chains)
    if (standardise(chain))
      usable.push_back(std::move(chain));
  if (usable.empty())
    return {};
  const auto at = [&](std::size_t lag) {
    double sum = 0;
    for (const std::vector<double> &chain : usable)
      sum += std::transform_reduce(chain.begin() + lag, chain.end(), chain.begin(), 0.0);
    return sum / usable.size();
  };
  const std::size_t longest = usable[0].size() / 2;
  Autocorrelation found;
  while (lags * found.stride < longest && at(lags * found.stride) > 0.1)
    found.stride = static_cast<std::size_t>(roundStep(1.5 * found.stride));
  for (std::size_t lag = 0; lag <= std::min(lags * found.stride, longest); lag += found.stride)
    found.values.push_back(at(lag));
  return found;
}

std::vector<std::vector<double>> rankHistograms(std::span<const std::vector<double>> chains,
                                                std::size_t bins) {
  std::vector<std::size_t> chainOf;
  for (std::size_t chain = 0; chain < chains.size(); ++chain)
    chainOf.insert(chainOf.end(), std::ranges::count_if(chains[chain], isDrawable), chain);
  const Sample sample(chains);
  const std::span<const IndexedDraw> sorted = sample.sorted();
  const double binsPerRank = static_cast<double>(bins) / sorted.size();
  std::vector<std::vector<double>> heights(chains.size(), std::vector<double>(bins));
  for (std::size_t begin = 0, end = 0; begin < sorted.size(); begin = end) {
    while (end < sorted.size() && sorted[end].value == sorted[begin].value)
      ++end;
    const Extent tie{begin * binsPerRank, end * binsPerRank};
    for (auto bin = static_cast<std::size_t>(tie.low); bin < bins && bin < tie.high; ++bin) {
      const double overlap = std::min<double>(bin + 1, tie.high) - std::max<double>(bin, tie.low);
      for (const IndexedDraw &draw : sorted.subspan(begin, end - begin))
        heights[chainOf[draw.index]][bin] += overlap * chains.size() / (end - begin);
    }
  }
  return heights;
}

double correlationOf(std::span<const std::vector<double>> first,
                     std::span<const std::vector<double>> second) {
  std::vector<double> x, y;
  for (std::size_t chain = 0; chain < std::min(first.size(), second.size()); ++chain)
    for (std::size_t i = 0; i < std::min(first[chain].size(), second[chain].size()); ++i)
      if (isDrawable(first[chain][i]) && isDrawable(second[chain][i])) {
        x.push_back(first[chain][i]);
        y.push_back(second[chain][i]);
      }
  if (!standardise(x) || !standardise(y))
    return kNaN;
  return std::transform_reduce(x.begin(), x.end(), y.begin(), 0.0);
}

} // namespace lacewing::runtime
