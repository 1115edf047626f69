#pragma once
#include "runtime/model/Cells.h"

#include <numeric>

namespace lacewing::ir {

/// One instance of one plate in a list.
struct Instance {
  std::int32_t plate = -1;
  std::int32_t index = 0;
};

/// For each cell, the instances that have to do with it: its readers, say.
class CellIndex {
public:
  /// `enumerate(note)` must call `note(cell, instance)` for each pair, the same way both times.
  template <class Enumerate>
  CellIndex(runtime::Cell cellCount, Enumerate enumerate) : starts(cellCount + 2) {
    enumerate([&](runtime::Cell cell, Instance) { ++starts[cell + 2]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    entries.resize(starts.back());
    enumerate([&](runtime::Cell cell, Instance entry) { entries[starts[cell + 1]++] = entry; });
  }

  [[nodiscard]] std::span<const Instance> operator[](runtime::Cell cell) const {
    return {entries.data() + starts[cell], entries.data() + starts[cell + 1]};
  }

private:
  std::vector<std::uint32_t> starts;
  std::vector<Instance> entries;
};

} // namespace lacewing::ir
