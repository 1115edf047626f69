#pragma once
#include "runtime/math/Elimination.h"
#include "runtime/math/Panel.h"
#include "runtime/math/Places.h"

namespace lacewing::runtime {

/// Where a symmetric matrix may be non-zero, and all that can be known of its factor without the
/// values. An entry and its mirror image share one slot. Slots that stand for no entry hold zero.
class SparsePattern {
public:
  using Entry = Graph::Edge;
  /// Entries may repeat. The diagonal is always included.
  SparsePattern(std::int32_t size, std::span<const Entry> entries);

  [[nodiscard]] std::int32_t size() const { return graph.size(); }
  [[nodiscard]] std::int32_t slotCount() const {
    return batchMemory + static_cast<std::int32_t>(slotRows.size());
  }
  [[nodiscard]] std::int32_t slot(std::int32_t i, std::int32_t j) const;
  /// One entry for each slot that stands for any, the diagonal included.
  [[nodiscard]] std::vector<Entry> entries() const;
  /// Entries on or below the diagonal, those of the factor, and the rows that are taken to be full.
  struct Counts {
    std::int64_t entries;
    std::int64_t factor;
    std::int32_t border;
  };
  [[nodiscard]] Counts counts() const;

  using Work = runtime::Work;
  [[nodiscard]] Work work() const;

private:
  friend class SparseCholesky;

  /// Columns that are eliminated side by side. In memory come their diagonal, then their first
  /// entries below it, their second, and so on, and then the rows of the border.
  struct Batch : Elimination::Batch {
    std::int32_t offset = 0;
    /// The positions of each row of memory after the diagonal.
    std::vector<Places> places;
    /// The product of rows a and b goes to `addresses`.
    struct Pair {
      std::int32_t a;
      std::int32_t b;
      Places addresses;
    };
    std::vector<Pair> pairs;

    [[nodiscard]] std::int32_t stride() const { return (count + 3) & -4; }
    [[nodiscard]] std::int32_t row(std::int32_t a) const { return offset + (a + 1) * stride(); }
  };

  void layOut(Elimination &elimination);
  void numberPanelSlots(std::span<const std::int32_t> variables);
  void link(Batch &batch) const;
  [[nodiscard]] std::vector<Update> updatesFor(std::span<const std::int32_t> rows) const;
  /// In the factor's memory. Both are positions, with `row` no less than `column`.
  [[nodiscard]] std::int32_t address(std::int32_t row, std::int32_t column) const;

  Graph graph;
  std::vector<std::int32_t> positions;
  Places toPositions;
  Places toVariables;
  std::int32_t borderSize = 0;
  std::vector<Batch> batches;
  std::vector<Panel> panels;
  /// By column, its batch or panel.
  std::vector<std::int32_t> owners;
  std::int32_t batchColumns = 0;
  /// By panel. A wide border is updated in the same way, and a narrow one by pairs.
  std::vector<std::vector<Update>> updates;
  std::vector<Update> borderUpdates;

  /// The slots of batches are their memory. Those of panels leave out the fill, and go by columns.
  std::int32_t batchMemory = 0;
  std::vector<std::int32_t> slotStarts;
  std::vector<std::int32_t> slotRows;
  Places slotAddresses;
  /// The last address, which takes the products of padding.
  std::int32_t spare = 0;
};

} // namespace lacewing::runtime
