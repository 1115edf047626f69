#include "runtime/math/SparsePattern.h"

#include <algorithm>
#include <limits>
#include <new>
#include <numeric>

namespace lacewing::runtime {

SparsePattern::SparsePattern(std::int32_t size, std::span<const Entry> entries)
    : graph(size, entries) {
  constexpr std::int32_t kNarrowBorder = 3;
  Elimination elimination(graph);
  layOut(elimination);
  numberPanelSlots(elimination.variables);
  toPositions = Places(elimination.variables);
  toVariables = Places(positions);
  if (borderSize > kNarrowBorder) {
    std::vector<std::int32_t> border(borderSize);
    std::iota(border.begin(), border.end(), size - borderSize);
    borderUpdates = updatesFor(border);
  }
  for (Batch &batch : batches)
    link(batch);
  for (const Panel &panel : panels)
    updates.push_back(updatesFor(panel.rows));
}

void SparsePattern::layOut(Elimination &elimination) {
  positions = std::move(elimination.positions);
  borderSize = elimination.borderSize;
  const auto extendTo = [&](std::int64_t end) {
    if (end >= std::numeric_limits<std::int32_t>::max())
      throw std::bad_alloc();
    spare = static_cast<std::int32_t>(end);
  };
  for (Elimination::Batch &shape : elimination.batches) {
    owners.insert(owners.end(), shape.count, static_cast<std::int32_t>(batches.size()));
    const Batch &batch = batches.emplace_back(Batch{std::move(shape), spare});
    extendTo(spare + std::int64_t(batch.stride()) * (1 + batch.depth + borderSize));
  }
  batchColumns = static_cast<std::int32_t>(owners.size());
  batchMemory = spare;
  for (auto &[first, width, rows] : elimination.supernodes) {
    owners.insert(owners.end(), width, static_cast<std::int32_t>(panels.size()));
    extendTo(panels.emplace_back(Panel{first, width, std::move(rows), spare}).end());
  }
}

void SparsePattern::numberPanelSlots(std::span<const std::int32_t> variables) {
  std::vector<std::int32_t> addresses;
  slotStarts.push_back(0);
  for (std::int32_t column = batchColumns; column < size(); ++column) {
    slotRows.push_back(column);
    for (const std::int32_t other : graph[variables[column]])
      if (positions[other] > column)
        slotRows.push_back(positions[other]);
    std::sort(slotRows.begin() + slotStarts.back(), slotRows.end());
    while (addresses.size() < slotRows.size())
      addresses.push_back(address(slotRows[addresses.size()], column));
    slotStarts.push_back(static_cast<std::int32_t>(slotRows.size()));
  }
  slotAddresses = Places(addresses);
}

void SparsePattern::link(Batch &batch) const {
  const std::int32_t depth = batch.depth, count = batch.count;
  const auto borderRow = [&](std::int32_t a) { return size() - borderSize + a - depth; };
  std::vector<std::int32_t> addresses(count);
  for (std::int32_t a = 0; a < depth + borderSize; ++a) {
    batch.places.push_back(a < depth ? Places(std::span(batch.rows).subspan(a * count, count))
                                     : Places(borderRow(a), count));
    for (std::int32_t b = 0; b <= a && b < depth; ++b) {
      for (std::int32_t k = 0; k < count; ++k) {
        const std::int32_t row = a < depth ? batch.rows[a * count + k] : borderRow(a);
        const std::int32_t column = batch.rows[b * count + k];
        addresses[k] = std::max(row, column) == size() ? spare : address(row, column);
      }
      batch.pairs.push_back({a, b, Places(addresses)});
    }
    for (std::int32_t b = depth; b <= a && borderUpdates.empty(); ++b)
      batch.pairs.push_back({a, b, Places(address(borderRow(a), borderRow(b)), count)});
  }
}

std::vector<Update> SparsePattern::updatesFor(std::span<const std::int32_t> rows) const {
  std::vector<Update> result;
  for (std::int32_t begin = 0; begin < std::ssize(rows);) {
    const Panel &target = panels[owners[rows[begin]]];
    Update &update = result.emplace_back(Update{begin});
    auto below = target.rows.begin();
    for (const std::int32_t row : rows.subspan(begin))
      if (row < target.first + target.width) {
        update.columns.push_back(row - target.first);
        update.rowStarts.push_back(target.offset + (row - target.first) * target.stride());
        ++begin;
      } else {
        below = std::find(below, target.rows.end(), row);
        update.rowStarts.push_back(target.below() +
                                   std::int32_t(below - target.rows.begin()) * target.stride());
      }
  }
  return result;
}

std::int32_t SparsePattern::address(std::int32_t row, std::int32_t column) const {
  if (column < batchColumns) {
    const Batch &batch = batches[owners[column]];
    const std::int32_t k = column - batch.first;
    if (row == column)
      return batch.offset + k;
    if (row >= size() - borderSize)
      return batch.row(batch.depth + row - (size() - borderSize)) + k;
    std::int32_t a = 0;
    while (a + 1 < batch.depth && batch.rows[a * batch.count + k] != row)
      ++a;
    return batch.row(a) + k;
  }
  const Panel &panel = panels[owners[column]];
  const auto line =
      row < panel.first + panel.width
          ? row - panel.first
          : panel.stride() + (std::ranges::lower_bound(panel.rows, row) - panel.rows.begin());
  return panel.offset + static_cast<std::int32_t>(line) * panel.stride() + column - panel.first;
}

std::int32_t SparsePattern::slot(std::int32_t i, std::int32_t j) const {
  const auto [column, row] = std::minmax(positions[i], positions[j]);
  if (column < batchColumns)
    return address(row, column);
  const auto found =
      std::lower_bound(slotRows.begin() + slotStarts[column - batchColumns],
                       slotRows.begin() + slotStarts[column - batchColumns + 1], row);
  return batchMemory + static_cast<std::int32_t>(found - slotRows.begin());
}

std::vector<SparsePattern::Entry> SparsePattern::entries() const {
  std::vector<Entry> all;
  for (std::int32_t j = 0; j < size(); ++j) {
    for (const std::int32_t i : graph[j])
      if (i < j)
        all.emplace_back(i, j);
    all.emplace_back(j, j);
  }
  return all;
}

SparsePattern::Counts SparsePattern::counts() const {
  Counts total{size() + std::ssize(graph.neighbours) / 2, 0, borderSize};
  for (const Batch &batch : batches)
    total.factor += std::int64_t(batch.count) * (1 + batch.depth + borderSize);
  for (const Panel &panel : panels)
    total.factor += std::int64_t(panel.width) * (panel.width + 1 + 2 * panel.height()) / 2;
  return total;
}

Work SparsePattern::work() const {
  Work total{20 + 0.3 * size() + 0.2 * spare + slotAddresses.work(),
             0.2 * size() + toPositions.work()};
  for (const Batch &batch : batches) {
    total.factorise += batch.count * (1 + 0.15 * static_cast<double>(batch.places.size()));
    if (!borderUpdates.empty())
      total.factorise += 0.03 * batch.count * borderSize * (borderSize + 6);
    for (const Batch::Pair &pair : batch.pairs)
      total.factorise += pair.addresses.work();
    for (const Places &places : batch.places)
      total.substitute += places.work();
  }
  for (const Panel &panel : panels) {
    const Work work = panelWork(panel.width, panel.height());
    total.factorise += work.factorise;
    total.substitute += work.substitute;
  }
  return total;
}

} // namespace lacewing::runtime
