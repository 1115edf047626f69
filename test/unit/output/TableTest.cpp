#include "runtime/output/Table.h"

#include <gmock/gmock.h>

#include <vector>

namespace lacewing::runtime {
namespace {

/// The cells of one row after its name, with single spaces between them.
std::string cellsFor(const Summary &summary) {
  const std::string table = formatTable(std::vector<NamedSummary>{{"x", summary}}, false);
  std::string cells;
  for (std::size_t i = table.find('\n') + 2; i + 1 < table.size(); ++i)
    if (table[i] != ' ' || (!cells.empty() && cells.back() != ' '))
      cells += table[i];
  return cells;
}

TEST(Table, AlignsColumnsAndMarksWhatIsUndefined) {
  const std::vector<NamedSummary> rows{
      {"alpha", {12.3456, 1.5, -0.001, 12.3, 15.25, 0.0234, 4100.4, 2900.6, 1.0012}},
      {"beta[10,2]", {3, 0, 3, 3, 3}}};
  EXPECT_EQ(formatTable(rows, true),
            "variable     mean    sd  2.5%    50%  97.5%   mcse  ess_bulk  ess_tail   rhat\n"
            "alpha       12.35  1.50  0.00  12.30  15.25  0.023      4100      2901  1.001\n"
            "beta[10,2]      3     0     3      3      3      -         -         -      -\n");
  EXPECT_THAT(formatTable(rows, false), testing::EndsWith("3      3      3\n"));
}

TEST(Table, ResolvesASmallSdAroundALargeMean) {
  EXPECT_EQ(cellsFor({1e9 + 0.123, 0.2, 1e9 - 0.25, 1e9, 1e9 + 0.5}),
            "1000000000.123 0.200 999999999.750 1000000000.000 1000000000.500");
}

TEST(Table, UsesExponentsForExtremeScales) {
  EXPECT_EQ(cellsFor({3.456e-11, 2e-12, 3.1e-11, 3.45e-11, 3.9e-11}),
            "3.456e-11 2.00e-12 3.100e-11 3.450e-11 3.900e-11");
  EXPECT_EQ(cellsFor({5e20, 2e20, 1e20, 5e20, 9e20}),
            "5.00e+20 2.00e+20 1.00e+20 5.00e+20 9.00e+20");
}

TEST(Table, AHeavyTailDoesNotHideTheQuantiles) {
  EXPECT_EQ(cellsFor({40, 9000, 0.012, 0.123, 0.789}), "40.000 9000.000 0.012 0.123 0.789");
  EXPECT_EQ(cellsFor({kInfinity, kNaN, 1, 2, 3}), "Inf - 1.00 2.00 3.00");
}

} // namespace
} // namespace lacewing::runtime
