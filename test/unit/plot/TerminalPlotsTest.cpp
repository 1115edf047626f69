#include "runtime/plot/TerminalPlots.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <sstream>

namespace lacewing::runtime {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr std::array kPlots{plotTrace, plotDensity, plotAutocorrelation,
                            plotRanks, plotPairs,   plotIntervals};

Series seriesOf(std::string name, int chains, int length, double (*value)(int)) {
  Series series{std::move(name), std::vector<std::vector<double>>(chains)};
  for (int i = 0; i < chains * length; ++i)
    series.chains[i / length].push_back(value(i));
  return series;
}

std::vector<Series> awkwardSeries(int chains, int length) {
  return {seriesOf("wave", chains, length, [](int i) { return std::sin(i); }),
          seriesOf(std::string(200, 'n'), chains, length, [](int) { return 2.5; }),
          seriesOf("count", chains, length, [](int i) { return 1.0 * (i % 3); }),
          seriesOf("heavy", chains, length, [](int i) { return std::pow(std::tan(i), 91); }),
          seriesOf("holes", chains, length, [](int i) { return std::log(std::sin(i)); }),
          seriesOf("none", chains, length, [](int) { return 1.0 * INFINITY; }),
          seriesOf("close", chains, length, [](int i) { return 1 + i * 1e-16; }),
          seriesOf("tiny", chains, length, [](int i) { return i * 1e-320; })};
}

int columnsIn(const std::string &line) {
  int columns = 0;
  for (std::size_t i = 0; i < line.size(); ++i)
    if (line[i] == '\x1b')
      i = line.find('m', i);
    else if ((line[i] & 0xc0) != 0x80)
      ++columns;
  return columns;
}

void expectFits(const std::string &text, const Window &window) {
  ASSERT_TRUE(text.ends_with('\n'));
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);)
    ASSERT_LE(columnsIn(line), window.columns) << text;
  EXPECT_LT(std::ranges::count(text, '\n'), std::max(window.rows, 10)) << text;
  EXPECT_TRUE(window.colour || text.find('\x1b') == std::string::npos);
  EXPECT_TRUE(window.unicode || std::ranges::all_of(text, [](char c) { return c > 0; }));
}

TEST(TerminalPlots, FitEveryWindow) {
  for (const auto &[chains, length] : {std::pair{1, 1}, {1, 2}, {2, 0}, {4, 300}, {50, 3}}) {
    const std::vector<Series> series = awkwardSeries(chains, length);
    for (const Window &window :
         {Window{}, {1, 1}, {12, 10, true}, {40, 12, false, false}, {200, 60, true}})
      for (const auto plot : kPlots)
        for (std::size_t first = 0; first <= series.size(); ++first)
          expectFits(plot(std::span(series).subspan(first), window), window);
  }
}

TEST(TerminalPlots, SayWhatTheyLeaveOut) {
  const std::vector<Series> many(30, awkwardSeries(2, 20)[4]);
  for (const auto plot : kPlots)
    EXPECT_THAT(plot(many, {}), HasSubstr(" of 30"));
  EXPECT_THAT(plotTrace(many, {}), HasSubstr("20 not finite"));
}

TEST(TerminalPlots, NamesCannotDriveTheTerminal) {
  const std::vector<Series> series(2, {"a\x1b[2J\xc2\x9b", {{1, 2}}});
  for (const auto plot : kPlots)
    EXPECT_THAT(plot(series, {}), testing::AllOf(HasSubstr("a?[2J?"), Not(HasSubstr("\x1b"))));
}

TEST(TerminalPlots, IntervalsLieAtTheQuantiles) {
  const std::vector<Series> series{seriesOf("u", 1, 1001, [](int i) { return 1 + i / 125.0; })};
  EXPECT_EQ(plotIntervals(series, {44, 24, false, false}),
            "u  ----------==========o==========----------\n"
            "   ----+----------+---------+----------+----\n"
            "       2          4         6          8\n"
            "medians, with 50% and 95% intervals\n");
}

} // namespace
} // namespace lacewing::runtime
