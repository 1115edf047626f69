#include "compiler/script/Monitor.h"

#include <algorithm>
#include <numeric>

namespace lacewing::script {
namespace {

/// As in WinBUGS, the number of values that are no greater.
std::vector<double> ranksOf(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end()), ranks;
  std::erase_if(sorted, [](double value) { return std::isnan(value); });
  std::ranges::sort(sorted);
  for (const double value : values)
    ranks.push_back(static_cast<double>(std::ranges::upper_bound(sorted, value) - sorted.begin()));
  return ranks;
}

} // namespace

void Monitor::record(const Sighting &sighting) {
  const std::vector<std::span<const double>> &values = sighting.values;
  const bool byChain = kind == Kind::Mean || kind == Kind::Variance;
  moments.resize(byChain ? values.size() : 1);
  ++count;
  switch (kind) {
  case Kind::Trace:
    return extendTraces(values);
  case Kind::Ranks: {
    std::vector<std::vector<double>> ranks;
    std::ranges::transform(values, std::back_inserter(ranks), ranksOf);
    return extendSample(std::vector<std::span<const double>>(ranks.begin(), ranks.end()));
  }
  case Kind::Summary:
    extendSample(values);
    break;
  case Kind::MeanPenalty:
    for (const std::vector<double> &pair : sighting.divergences)
      moments[0].add(pair);
    return;
  case Kind::PenaltyTrace: {
    double mean = 0;
    for (const std::vector<double> &pair : sighting.divergences)
      mean += std::reduce(pair.begin(), pair.end()) / double(sighting.divergences.size());
    return extendTraces({{std::span(&mean, 1)}});
  }
  case Kind::Optimism:
    // The weights leave the observation out of both chains' posteriors.
    optimism.resize(cells.size());
    for (std::size_t pair = 0; pair < sighting.divergences.size(); ++pair)
      for (std::size_t k = 0; k < cells.size(); ++k)
        optimism[k].add(2 * sighting.divergences[pair][k],
                        -values[pair][k] - values[(pair + 1) % values.size()][k]);
    return;
  default:
    break;
  }
  for (std::size_t chain = 0; chain < values.size(); ++chain)
    moments[byChain ? chain : 0].add(values[chain]);
}

std::vector<double> Monitor::table(std::size_t chain) const {
  std::vector<double> values;
  for (std::size_t k = 0; k < elements.size(); ++k)
    if (kind == Kind::Optimism)
      values.push_back(optimism[k].mean());
    else if (kind == Kind::Variance || kind == Kind::Waic)
      values.push_back(moments[chain].variance(k));
    else
      values.push_back((kind == Kind::MeanDeviance ? -2 : 1) * moments[chain].mean()[k]);
  return values;
}

void Monitor::extendTraces(std::span<const std::span<const double>> values) {
  while (traces.size() < elements.size())
    traces.push_back({elements[traces.size()], std::vector<std::vector<double>>(values.size())});
  for (std::size_t k = 0; k < traces.size(); ++k)
    for (std::size_t chain = 0; chain < values.size(); ++chain)
      traces[k].chains[chain].push_back(values[chain][k]);
}

void Monitor::extendSample(std::span<const std::span<const double>> values) {
  constexpr std::int64_t kMostKept = 4096;
  if (count % stride != 0)
    return;
  extendTraces(values);
  if (count / stride < kMostKept)
    return;
  stride *= 2;
  for (runtime::Series &trace : traces)
    for (std::vector<double> &draws : trace.chains) {
      for (std::size_t k = 0; k < kMostKept / 2; ++k)
        draws[k] = draws[2 * k + 1];
      draws.resize(kMostKept / 2);
    }
}

} // namespace lacewing::script
