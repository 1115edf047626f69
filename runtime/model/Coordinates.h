#pragma once
#include "runtime/model/Interval.h"
#include "runtime/model/State.h"

#include <optional>

namespace lacewing::runtime {

/// Unconstrained coordinates for a set of continuous cells.
///
/// A scalar goes through its Interval. A simplex is the softmax of its coordinates and a zero. A
/// definite matrix is L L', where L is lower triangular with a logged diagonal. A centred
/// vector is the reflection of its coordinates and a zero that takes the last axis to the diagonal.
class Coordinates {
public:
  /// Adds one member of a variable. Where `standIn` is given, consecutive cells from there take the
  /// values in place of a vector's own.
  void add(Space space, std::span<const Cell> member, const CellBounds &bounds,
           std::optional<Cell> standIn = {});
  void addAll(Space space, const CellLists &members, const CellBounds &bounds,
              std::optional<Cell> standIn = {}) {
    for (std::size_t member = 0; member < members.size(); ++member)
      add(space, members[member], bounds,
          standIn ? std::optional(*standIn + members.starts[member]) : std::nullopt);
  }
  /// Adds cells without bounds.
  void addFree(Cell first, std::int32_t count);

  [[nodiscard]] std::size_t size() const { return dimension; }

  void read(const State &state, std::span<double> position) const;
  /// Returns the log Jacobian.
  double write(std::span<const double> position, State &state) const;
  /// The gradient of density plus log Jacobian, from the adjoints that lie `shift` cells after the
  /// values last written.
  void pullBack(std::span<const double> position, const State &state, Cell shift,
                std::span<double> gradient) const;

private:
  struct Part {
    enum class Kind { FreeRun, Bounded, Simplex, Definite, Centred } kind;
    /// The first cell; for a vector or a matrix, the list in `blocks`.
    Cell first;
    std::int32_t size;
    Interval interval;
  };
  std::vector<Part> parts;
  CellLists blocks;
  std::size_t dimension = 0;
};

} // namespace lacewing::runtime
