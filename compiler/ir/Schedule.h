#pragma once
#include "compiler/ir/CellIndex.h"
#include "compiler/ir/Components.h"
#include "compiler/ir/Program.h"

namespace lacewing::ir {

/// Which instance writes each cell, among a list of plates.
class Writers {
public:
  explicit Writers(std::span<const Computation> plates);
  /// Its `plate` is negative where none does.
  [[nodiscard]] Instance operator[](Cell cell) const {
    return cell < std::ssize(writers) ? writers[cell] : Instance{};
  }
  /// For each plate, the plates whose cells it reads.
  [[nodiscard]] std::vector<std::vector<int>> needs(std::span<const Computation> plates) const;

private:
  std::vector<Instance> writers;
};

/// A whole plate whose instances are independent, or a list of instances to run in order.
struct Stage {
  int plate = 0;
  std::vector<std::int32_t> instances;

  [[nodiscard]] std::vector<std::int32_t> instancesOf(const Computation &own) const {
    return instances.empty() ? instancesWhere(own.count, [](int) { return true; }) : instances;
  }
};

/// Elements that depend on each other: each needs the next, and the last needs the first.
struct Cycle {
  struct Link {
    int origin;
    Cell cell;
  };
  std::vector<Link> links;
};

/// An order in which every cell is written before it is read. Plates that form a cycle, although
/// their elements do not, are run by element depth. Throws Cycle if the elements form one.
[[nodiscard]] std::vector<Stage> schedule(std::span<const Computation> plates);

/// The instances of `plates` that are needed to compute the cells marked in `wanted`, to which the
/// cells that those instances read are added.
[[nodiscard]] std::vector<Computation> neededFor(std::span<const Computation> plates,
                                                 std::vector<bool> &wanted);

/// The cells that the densities read, as marks for neededFor.
[[nodiscard]] std::vector<bool> cellsRead(std::span<const Density> densities, Cell cellCount);

} // namespace lacewing::ir
