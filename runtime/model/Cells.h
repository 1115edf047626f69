#pragma once
#include <cstdint>
#include <span>
#include <vector>

namespace lacewing::runtime {

/// The position of one double in a chain's memory.
using Cell = std::int32_t;

/// A list of lists of cells, stored flat.
struct CellLists {
  std::vector<Cell> cells;
  std::vector<std::int32_t> starts{0};

  [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
  [[nodiscard]] std::span<const Cell> operator[](std::size_t list) const {
    return {cells.data() + starts[list], cells.data() + starts[list + 1]};
  }
  void add(std::span<const Cell> list) {
    cells.insert(cells.end(), list.begin(), list.end());
    starts.push_back(static_cast<std::int32_t>(cells.size()));
  }
};

/// The set in which one member of a variable takes its value. The scalar ones come first.
enum class Space : std::uint8_t {
  Real,
  Whole,
  Simplex,  ///< positive and summing to one
  Definite, ///< a symmetric positive definite matrix
  Centred,  ///< a vector that adds up to zero
};

/// The least and greatest value that each cell may take, both included.
struct CellBounds {
  std::vector<double> lower;
  std::vector<double> upper;
};

} // namespace lacewing::runtime
