#include "runtime/math/SparseCholesky.h"

#include "runtime/math/Lanes.h"
#include "runtime/math/Products.h"

#include <algorithm>
#include <cmath>

namespace lacewing::runtime {
namespace {

constexpr std::size_t kLineBytes = 64;

double *nextCacheLine(double *pointer) {
  return pointer + (-reinterpret_cast<std::uintptr_t>(pointer) % kLineBytes) / sizeof(double);
}

LACEWING_VECTORISED void takeRoots(double *diagonal, double *reciprocals, std::ptrdiff_t count) {
  for (std::ptrdiff_t k = 0; k < count; ++k) {
    diagonal[k] = std::sqrt(diagonal[k]);
    reciprocals[k] = 1 / diagonal[k];
  }
}

/// The full square of a symmetric matrix on some rows, from the places that `updates` give.
void gatherSquare(std::span<const Update> updates, const double *matrix, std::size_t size,
                  std::vector<double> &square) {
  square.resize(size * size);
  for (const auto &[begin, columns, rowStarts] : updates)
    for (std::size_t i = 0; i < rowStarts.size(); ++i)
      for (std::size_t j = 0; j <= i && j < columns.size(); ++j)
        square[(begin + i) * size + begin + j] = square[(begin + j) * size + begin + i] =
            matrix[rowStarts[i] + columns[j]];
}

} // namespace

SparseCholesky::SparseCholesky(const SparsePattern &shape)
    : pattern(shape), storage(shape.spare + 1 + kLineBytes / sizeof(double)),
      memory(nextCacheLine(storage.data())), reciprocals(shape.size() + kLaneCount),
      work(reciprocals.size()) {}

bool SparseCholesky::factorise(std::span<const double> values) {
  std::copy_n(values.begin(), pattern.batchMemory, memory);
  std::fill(memory + pattern.batchMemory, memory + pattern.spare + 1, 0);
  pattern.slotAddresses.scatter(memory, 1, values.data() + pattern.batchMemory);
  for (const Batch &batch : pattern.batches)
    eliminate(batch);
  for (std::size_t k = 0; k < pattern.panels.size(); ++k) {
    const Panel &panel = pattern.panels[k];
    panel.factorise(memory, reciprocals.data());
    subtractProducts(memory + panel.below(), panel.stride(), pattern.updates[k], memory);
  }
  logOfDeterminant = -2 * logOfProduct(std::span(reciprocals).first(pattern.size()));
  return std::isfinite(logOfDeterminant);
}

void SparseCholesky::eliminate(const Batch &batch) {
  const std::span scales(&reciprocals[batch.first], batch.count);
  takeRoots(memory + batch.offset, scales.data(), batch.count);
  for (std::int32_t a = 0; a < std::ssize(batch.places); ++a)
    multiplyEach({memory + batch.row(a), scales.size()}, scales);
  for (const auto &[a, b, addresses] : batch.pairs)
    addresses.scatterProducts(memory, -1, memory + batch.row(a), memory + batch.row(b));
  if (!pattern.borderUpdates.empty())
    subtractProducts(memory + batch.row(batch.depth), batch.stride(), pattern.borderUpdates,
                     memory);
}

void SparseCholesky::clearSpares() { std::fill_n(&work[pattern.size()], kLaneCount, 0); }

void SparseCholesky::load(std::span<const double> x) {
  pattern.toPositions.gather(work.data(), x.data());
  clearSpares();
}

void SparseCholesky::forward() {
  for (const Batch &batch : pattern.batches) {
    const std::span own(&work[batch.first], batch.count);
    multiplyEach(own, {&reciprocals[batch.first], own.size()});
    for (std::int32_t a = 0; a < std::ssize(batch.places); ++a)
      batch.places[a].scatterProducts(work.data(), -1, memory + batch.row(a), own.data());
  }
  for (const Panel &panel : pattern.panels)
    panel.forward(memory, work.data());
}

void SparseCholesky::backward() {
  for (std::size_t k = pattern.panels.size(); k-- > 0;)
    pattern.panels[k].backward(memory, work.data());
  for (std::size_t k = pattern.batches.size(); k-- > 0;) {
    const Batch &batch = pattern.batches[k];
    const std::span own(&work[batch.first], batch.count);
    for (std::int32_t a = 0; a < std::ssize(batch.places); ++a)
      batch.places[a].gatherProducts(own.data(), -1, memory + batch.row(a), work.data());
    multiplyEach(own, {&reciprocals[batch.first], own.size()});
  }
}

void SparseCholesky::solve(std::span<double> x) {
  load(x);
  forward();
  backward();
  pattern.toVariables.gather(x.data(), work.data());
}

void SparseCholesky::colour(std::span<double> z) {
  std::copy_n(z.begin(), pattern.size(), work.begin());
  clearSpares();
  backward();
  pattern.toVariables.gather(z.data(), work.data());
}

void SparseCholesky::colourTransposed(std::span<double> g) {
  load(g);
  forward();
  std::copy_n(work.begin(), pattern.size(), g.begin());
}

void SparseCholesky::whiten(std::span<double> x) {
  load(x);
  for (const Batch &batch : pattern.batches) {
    const std::span own(&work[batch.first], batch.count);
    multiplyEach(own, {memory + batch.offset, own.size()});
    for (std::int32_t a = 0; a < std::ssize(batch.places); ++a)
      batch.places[a].gatherProducts(own.data(), 1, memory + batch.row(a), work.data());
  }
  for (const Panel &panel : pattern.panels)
    panel.multiplyTransposed(memory, work.data());
  std::copy_n(work.begin(), pattern.size(), x.begin());
}

// Column j of the inverse S, on the pattern of L, follows from the columns after it:
//   S_ij = -sum_k S_ik L_kj / L_jj  for i > j,     S_jj = (1 / L_jj - sum_k L_kj S_kj) / L_jj.
void SparseCholesky::invert(const Batch &batch, const double *amongBorder) {
  const auto rows = static_cast<std::int32_t>(batch.places.size());
  double *s = inverse.data();
  std::fill(s + batch.offset, s + batch.row(rows), 0);
  for (const auto &[a, b, addresses] : batch.pairs) {
    addresses.gatherProducts(s + batch.row(a), -1, memory + batch.row(b), s);
    if (a != b)
      addresses.gatherProducts(s + batch.row(b), -1, memory + batch.row(a), s);
  }
  if (!pattern.borderUpdates.empty())
    addCombinations(s + batch.row(batch.depth), -1, {amongBorder, pattern.borderSize, 1},
                    memory + batch.row(batch.depth), pattern.borderSize, pattern.borderSize,
                    batch.stride());
  const std::span scales(&reciprocals[batch.first], batch.count);
  const std::span diagonal(s + batch.offset, batch.count);
  std::ranges::copy(scales, diagonal.begin());
  for (std::int32_t a = 0; a < rows; ++a) {
    multiplyEach({s + batch.row(a), scales.size()}, scales);
    addProducts(diagonal, -1, {memory + batch.row(a), scales.size()},
                {s + batch.row(a), scales.size()});
  }
  multiplyEach(diagonal, scales);
}

void SparseCholesky::selectedInverse(std::span<double> values) {
  inverse.resize(pattern.spare + 1);
  std::vector<double> among;
  std::vector<double> scratch;
  for (std::size_t k = pattern.panels.size(); k-- > 0;) {
    gatherSquare(pattern.updates[k], inverse.data(), pattern.panels[k].height(), among);
    pattern.panels[k].invert(memory, among.data(), inverse.data(), scratch);
  }
  gatherSquare(pattern.borderUpdates, inverse.data(), pattern.borderSize, among);
  for (std::size_t k = pattern.batches.size(); k-- > 0;)
    invert(pattern.batches[k], among.data());
  std::copy_n(inverse.begin(), pattern.batchMemory, values.begin());
  pattern.slotAddresses.gather(values.data() + pattern.batchMemory, inverse.data());
}

} // namespace lacewing::runtime
