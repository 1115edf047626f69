#include "runtime/diagnostics/Summary.h"

#include "runtime/diagnostics/CentredChains.h"
#include "runtime/diagnostics/Ranks.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace lacewing::runtime {
namespace {

using Chains = std::span<const std::span<const double>>;

/// The two halves of each chain in turn. The middle draws of odd lengths, which diagnostics leave
/// out, come last.
std::vector<double> splitChains(Chains chains, std::size_t length) {
  const std::size_t half = length / 2;
  std::vector<double> draws;
  draws.reserve(chains.size() * length);
  for (const std::span<const double> chain : chains) {
    draws.insert(draws.end(), chain.begin(), chain.begin() + half);
    draws.insert(draws.end(), chain.begin() + (length - half), chain.begin() + length);
  }
  if (length % 2 == 1)
    for (const std::span<const double> chain : chains)
      draws.push_back(chain[half]);
  return draws;
}

double effectiveSizeOfQuantile(std::span<const double> halves, std::size_t half, double quantile) {
  std::vector<double> below(halves.size());
  std::ranges::transform(halves, below.begin(), [=](double x) { return x <= quantile ? 1.0 : 0; });
  return CentredChains(std::move(below), half).effectiveSize();
}

/// Fills in the diagnostics, given the rest of `summary` and all draws in order.
void diagnose(Summary &summary, std::vector<double> halves, std::size_t half,
              std::vector<IndexedDraw> sorted) {
  // A range below the machine epsilon counts as constant, except for ranks.
  if (sorted.back().value - sorted.front().value >= kEpsilon) {
    const double lower = effectiveSizeOfQuantile(halves, half, quantileOf(sorted, 0.05));
    const double upper = effectiveSizeOfQuantile(halves, half, quantileOf(sorted, 0.95));
    summary.essTail = std::isunordered(lower, upper) ? kNaN : std::min(lower, upper);
    summary.mcseMean = summary.sd / std::sqrt(CentredChains(halves, half).effectiveSize());
  }
  if (sorted.size() > halves.size())
    std::erase_if(sorted, [&](const IndexedDraw &draw) { return draw.index >= halves.size(); });

  CentredChains ranks(normalScores(sorted), half);
  summary.essBulk = ranks.effectiveSize();
  const double bulk = ranks.rhat();
  const double tail = CentredChains(normalScores(foldDraws(sorted, summary.q50)), half).rhat();
  summary.rhat = std::isunordered(bulk, tail) ? kNaN : std::max(bulk, tail);
}

} // namespace

Summary summarise(Chains chains) {
  Summary summary;
  const auto lengthOf = [](std::span<const double> chain) { return chain.size(); };
  const std::size_t length = chains.empty() ? 0 : std::ranges::min(chains, {}, lengthOf).size();
  if (length == 0)
    return summary;
  std::vector<double> draws = splitChains(chains, length);

  std::vector<double> deviations = draws;
  summary.mean = centre(deviations);
  summary.sd = std::sqrt(sumOfSquares(deviations) / (draws.size() - 1));
  const bool finite = std::isfinite(summary.mean);
  if (!finite && std::ranges::any_of(draws, [](double x) { return std::isnan(x); }))
    return summary;

  std::vector<IndexedDraw> sorted = sortDraws(draws);
  summary.q025 = quantileOf(sorted, 0.025);
  summary.q50 = quantileOf(sorted, 0.5);
  summary.q975 = quantileOf(sorted, 0.975);

  if (const std::size_t half = length / 2; finite && half >= 2) {
    draws.resize(2 * half * chains.size());
    diagnose(summary, std::move(draws), half, std::move(sorted));
  }
  return summary;
}

} // namespace lacewing::runtime
