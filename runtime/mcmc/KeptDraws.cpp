#include "runtime/mcmc/KeptDraws.h"

#include "runtime/mcmc/Archive.h"

#include <atomic>
#include <future>
#include <optional>

namespace lacewing::runtime {
namespace {

/// The values in memory: 256 MB of rows, and as much again in the blocks of all threads.
constexpr std::size_t kMostValues = std::size_t{1} << 25;

} // namespace

ColumnDraws::ColumnDraws(std::shared_ptr<const std::vector<double>> block, std::size_t column,
                         std::size_t chainCount, std::size_t length)
    : owner(std::move(block)) {
  for (std::size_t chain = 0; chain < chainCount; ++chain)
    chains.push_back(std::span(*owner).subspan((column * chainCount + chain) * length, length));
}

KeptDraws::KeptDraws(std::size_t chainCount, std::size_t columnCount, const Derivation *derived,
                     int threadCount)
    : width(columnCount), derivation(derived),
      storedWidth(derived ? derived->stored.size() : width), threads(threadCount) {
  for (std::size_t chain = 0; chain < chainCount; ++chain)
    tables.emplace_back(storedWidth, kMostValues / chainCount);
}

void KeptDraws::clear() {
  std::ranges::for_each(tables, &DrawTable::clear);
  ++drops;
  recent = {};
}

void KeptDraws::dropEveryOther() {
  std::ranges::for_each(tables, &DrawTable::dropEveryOther);
  ++drops;
  recent = {};
}

void KeptDraws::transfer(Archive &archive) {
  for (DrawTable &table : tables)
    archive(table);
  recent = {};
}

std::int64_t KeptDraws::length() const {
  return std::ranges::min_element(tables, {}, &DrawTable::size)->size();
}

std::size_t KeptDraws::derivedCount() const {
  return derivation ? std::ranges::count(derivation->isDerived, true) : 0;
}

void KeptDraws::readRows(std::size_t chain, Rows rows, Columns columns,
                         const VisitRow &visit) const {
  if (derivation && columns.count > 0)
    deriveRows(chain, rows, columns, visit);
  else
    tables[chain].read(rows, columns, visit);
}

void KeptDraws::deriveRows(std::size_t chain, Rows rows, Columns columns,
                           const VisitRow &visit) const {
  const std::span pieces(derivation->pieces.data() + columns.first / Derivation::kPieceWidth,
                         derivation->pieces.data() +
                             (columns.first + columns.count - 1) / Derivation::kPieceWidth + 1);
  std::vector<std::int32_t> inputs;
  for (const Derivation::Piece &piece : pieces)
    inputs.insert(inputs.end(), piece.inputs.begin(), piece.inputs.end());
  std::ranges::sort(inputs);
  inputs.erase(std::ranges::unique(inputs).begin(), inputs.end());
  const Columns read =
      inputs.empty() ? Columns() : Columns(inputs[0], inputs.back() - inputs[0] + 1);

  // Pieces read only what is set here, so the memory need not be cleared between calls.
  thread_local std::optional<State> scratch;
  thread_local std::size_t scratchSize = 0;
  if (!scratch || scratchSize < derivation->memorySize)
    scratch.emplace(std::span<const double>(), scratchSize = derivation->memorySize, Random(0, 0));
  State &state = *scratch;
  const std::span cells = std::span(derivation->cells).subspan(columns.first, columns.count);
  std::vector<double> values(columns.count);
  tables[chain].read(rows, read, [&](std::span<const double> row) {
    for (const std::int32_t input : inputs)
      state[derivation->stored[input]] = row[input - read.first];
    for (const Derivation::Piece &piece : pieces)
      piece.compute.run(state);
    std::ranges::transform(cells, values.begin(), [&](Cell cell) { return state[cell]; });
    visit(values);
  });
}

void KeptDraws::readBlock(Columns columns, std::int64_t stride, std::vector<double> &block) const {
  const std::size_t height = tables.size() * (length() / stride);
  block.resize(columns.count * height);
  // Rows are turned into columns a few at a time, so that each write fills whole cache lines.
  constexpr std::size_t kTile = 16;
  std::vector<double> tile(kTile * columns.count);
  std::size_t count = 0;
  const auto visit = [&](std::span<const double> row) {
    std::ranges::copy(row, &tile[count % kTile * row.size()]);
    ++count;
    if (count % kTile != 0 && count != height)
      return;
    const std::size_t first = (count - 1) / kTile * kTile;
    for (std::size_t k = 0; k < row.size(); ++k)
      for (std::size_t draw = first; draw < count; ++draw)
        block[k * height + draw] = tile[(draw - first) * row.size() + k];
  };
  for (std::size_t chain = 0; chain < tables.size(); ++chain)
    readRows(chain, {stride - 1, length(), stride}, columns, visit);
}

/// Narrow blocks stay in the cache, but each block costs a pass over a file.
std::size_t KeptDraws::blockWidth(std::int64_t stride) const {
  constexpr std::size_t kCacheLine = 8;
  const std::size_t most =
      std::max<std::size_t>(kMostValues / threads / (tables.size() * (length() / stride) + 1), 1);
  if (!std::ranges::all_of(tables, &DrawTable::isInMemory))
    return most;
  return std::min(most, derivation ? Derivation::kPieceWidth
                                   : std::min(kCacheLine, (width + threads - 1) / threads));
}

ColumnDraws KeptDraws::column(std::size_t k) const {
  const std::size_t end = recent.columns.first + recent.columns.count;
  if (k < recent.columns.first || k >= end || recent.length != length()) {
    const std::size_t count = k == end ? 2 * recent.columns.count + 1 : 1;
    recent = {{k, std::min({count, blockWidth(1), width - k})},
              length(),
              std::make_shared<std::vector<double>>()};
    readBlock(recent.columns, 1, *recent.block);
  }
  return {recent.block, k - recent.columns.first, tables.size(), std::size_t(recent.length)};
}

void KeptDraws::forEachColumn(
    const std::function<bool(std::size_t)> &wanted, std::int64_t stride,
    const std::function<void(std::size_t, const ColumnDraws &)> &visit) const {
  constexpr std::size_t kValuesWorthAThread = 20'000;
  recent = {};
  const std::size_t step = blockWidth(stride), count = length() / stride;
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    const Block block = std::make_shared<std::vector<double>>();
    for (std::size_t first = next.fetch_add(step); first < width; first = next.fetch_add(step)) {
      std::size_t end = std::min(first + step, width);
      while (first < end && !wanted(first))
        ++first;
      while (first < end && !wanted(end - 1))
        --end;
      if (first < end)
        readBlock({first, end - first}, stride, *block);
      for (std::size_t k = first; k < end; ++k)
        if (wanted(k))
          visit(k, {block, k - first, tables.size(), count});
    }
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 <
         std::min({threads, width, width * tables.size() * count / kValuesWorthAThread}))
    helpers.push_back(std::async(std::launch::async, work));
  work();
  std::ranges::for_each(helpers, &std::future<void>::get);
}

} // namespace lacewing::runtime
