#include "runtime/mcmc/DrawTable.h"

#include "runtime/mcmc/Archive.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <numeric>

namespace lacewing::runtime {
namespace {

constexpr std::int64_t kRowCount = 101;

/// Its values count up, a row after another. It has room in memory for seven rows.
DrawTable countingTable(std::size_t width) {
  DrawTable table(width, 7 * width);
  for (std::int64_t row = 0; row < kRowCount; ++row) {
    const std::span<double> values = table.append();
    std::iota(values.begin(), values.end(), static_cast<double>(row * width));
  }
  return table;
}

/// The last two columns of `rows` must be those of the counting table's rows `original`.
void expectRows(const DrawTable &table, std::size_t width, Rows rows, Rows original) {
  table.read(rows, {width - 2, 2}, [&](std::span<const double> values) {
    const auto end = static_cast<double>((original.first + 1) * width);
    EXPECT_EQ(std::vector(values.begin(), values.end()), (std::vector{end - 2, end - 1}));
    original.first += original.stride;
  });
  EXPECT_EQ(original.first, original.end);
}

TEST(DrawTable, ReadsAndThinsRowsThatWentToAFile) {
  for (const std::size_t width : {3, 700, 2000}) {
    DrawTable table = countingTable(width);
    EXPECT_FALSE(table.isInMemory());
    expectRows(table, width, {0, kRowCount}, {0, kRowCount});
    expectRows(table, width, {4, kRowCount, 3}, {4, 103, 3});
    table.dropEveryOther();
    expectRows(table, width, {0, table.size()}, {2, 102, 2});
  }
}

TEST(DrawTable, PassesThroughAnArchive) {
  std::vector<std::byte> saved;
  DrawTable table = countingTable(5), copy(5, 1000);
  Archive(false, [&](auto bytes) { saved.insert(saved.end(), bytes.begin(), bytes.end()); })(table);
  auto next = saved.begin();
  Archive(true, [&](auto bytes) {
    next = std::ranges::copy_n(next, bytes.size(), bytes.begin()).in;
  })(copy);
  EXPECT_EQ(next, saved.end());
  expectRows(copy, 5, {0, copy.size()}, {0, kRowCount});
}

TEST(DrawTable, StaysInMemoryIfItCanHaveNoFile) {
  setenv("TMPDIR", "/dev/null", 1);
  const DrawTable table = countingTable(5);
  unsetenv("TMPDIR");
  EXPECT_TRUE(table.isInMemory());
  expectRows(table, 5, {0, kRowCount}, {0, kRowCount});
}

} // namespace
} // namespace lacewing::runtime
