#include "compiler/codegen/Derivation.h"

#include <algorithm>
#include <utility>

namespace lacewing {

using ir::Cell;

std::vector<Cell> cellsToStore(const ir::Program &program, std::span<const Cell> recorded) {
  constexpr std::size_t kWide = 1000;
  if (recorded.size() < kWide)
    return {recorded.begin(), recorded.end()};
  const ir::Writers writers(program.computations);
  const std::vector<ir::Reads> reads(program.computations.begin(), program.computations.end());
  std::vector<Cell> stored;
  std::vector<bool> taken(program.cellCount());
  const auto take = [&](Cell cell) {
    if (!taken[cell])
      stored.push_back(cell);
    taken[cell] = true;
  };
  // An intrinsic may be costly, random or a cut, so its results are stored.
  for (const Cell cell : recorded)
    if (const auto [plate, instance] = writers[cell];
        plate < 0 || program.computations[plate].block)
      take(cell);
    else
      reads[plate](instance, take);
  return 2 * stored.size() <= recorded.size() ? stored
                                              : std::vector(recorded.begin(), recorded.end());
}

runtime::Derivation buildDerivation(Workshop &workshop, std::vector<Cell> recorded,
                                    std::vector<Cell> stored) {
  const std::vector<ir::Computation> &plates = workshop.program.computations;
  const ir::Writers writers(plates);
  const std::vector<ir::Reads> reads(plates.begin(), plates.end());
  std::vector<std::int32_t> places(workshop.memorySize(), -1);
  for (std::int32_t place = 0; place < std::ssize(stored); ++place)
    places[stored[place]] = place;

  runtime::Derivation derivation{std::move(stored), std::move(recorded)};
  std::vector<std::size_t> lastReader(derivation.stored.size(), SIZE_MAX);
  constexpr std::size_t kWidth = runtime::Derivation::kPieceWidth;
  for (std::size_t first = 0; first < derivation.cells.size(); first += kWidth) {
    std::vector<std::int32_t> inputs;
    const auto read = [&](Cell cell) {
      if (std::exchange(lastReader[places[cell]], first) != first)
        inputs.push_back(places[cell]);
    };
    std::map<int, std::vector<std::int32_t>> instances;
    for (std::size_t k = first; k < std::min(first + kWidth, derivation.cells.size()); ++k) {
      const Cell cell = derivation.cells[k];
      derivation.isDerived.push_back(places[cell] < 0);
      if (const auto [plate, instance] = writers[cell]; derivation.isDerived.back()) {
        instances[plate].push_back(instance);
        reads[plate](instance, read);
      } else {
        read(cell);
      }
    }
    // They read only stored cells, so any order will do.
    std::vector<ir::Stage> stages;
    for (auto &[plate, listed] : instances)
      stages.push_back({plate, std::move(listed)});
    derivation.pieces.push_back(
        {std::move(inputs), compileStages(workshop.backend, plates, stages)});
  }
  derivation.memorySize = workshop.memorySize();
  return derivation;
}

} // namespace lacewing
