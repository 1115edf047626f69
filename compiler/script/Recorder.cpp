#include "compiler/script/Recorder.h"

#include "compiler/script/ChainStart.h"

#include <algorithm>

namespace lacewing::script {
namespace {

std::vector<ir::Cell> watchedCells(std::span<const Monitor> monitors) {
  std::vector<ir::Cell> cells;
  for (const Monitor &monitor : monitors)
    std::ranges::copy(monitor.cells, std::back_inserter(cells));
  return cells;
}

} // namespace

Recorder::Recorder(const Study &study, const ir::Program &program, const Likelihood &likelihood,
                   std::span<const Monitor> monitors, const JointDraws &layout, std::uint64_t seed)
    : evaluation(program, watchedCells(monitors), layout, seed) {
  if (std::ranges::any_of(monitors, &Monitor::comparesChains))
    divergences.emplace(study, program, likelihood, layout, mixSeed(seed, 1));
}

void Recorder::record(const JointDraws &draws, std::size_t k, std::int64_t iteration,
                      std::span<Monitor> monitors) {
  const auto isDue = [&](const Monitor &monitor) { return monitor.nextIteration() == iteration; };
  if (std::ranges::none_of(monitors, isDue))
    return;
  const std::size_t chains = draws.chains.size(), firstStream = iteration * chains;
  values.resize(chains);
  sighting.values.resize(chains);
  sighting.divergences.clear();
  for (std::size_t chain = 0; chain < chains; ++chain) {
    const std::span<const double> row = evaluation.at(draws.chains[chain][k], firstStream + chain);
    values[chain].assign(row.begin(), row.end());
  }
  // Neighbours on a ring of the chains have the same mean as all pairs, at less cost.
  if (divergences && std::ranges::any_of(monitors, [&](const Monitor &monitor) {
        return monitor.comparesChains() && isDue(monitor);
      }))
    for (std::size_t pair = 0; pair < (chains == 2 ? 1 : chains); ++pair)
      sighting.divergences.push_back(divergences->between(
          draws.chains[pair][k], draws.chains[(pair + 1) % chains][k], firstStream + pair));

  for (std::size_t place = 0; Monitor & monitor : monitors) {
    for (std::size_t chain = 0; chain < chains; ++chain)
      sighting.values[chain] = std::span(values[chain]).subspan(place, monitor.cells.size());
    place += monitor.cells.size();
    if (isDue(monitor))
      monitor.record(sighting);
  }
}

} // namespace lacewing::script
