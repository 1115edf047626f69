#include "test/unit/data/Reading.h"

#include <gtest/gtest.h>

namespace lacewing {
namespace {

TEST(RectangularTable, PutsEachColumnInItsPlace) {
  const Reading reading("d.txt", "x[] y[,3] y[ , 1] z[,2,2]\n1 2 3 4\n5 NA\n 7 8 # on\nEND\n");
  EXPECT_EQ(reading.shown(),
            "x 2: 1 5; y 2x3: 3 7 nan nan 2 nan; z 2x2x2: nan nan nan nan nan nan 4 8");
  EXPECT_EQ(reading.dataset.bugsForm->place(), "d.txt:1:1");
}

TEST(RectangularTable, MayShareAFileWithAList) {
  EXPECT_EQ(Reading("d", "list(N=1)\nx[]\n7\nEND\nlist(K=2)").shown(), "K 1: 2; N 1: 1; x 1: 7");
}

TEST(RectangularTable, FilesFillDifferentColumnsOfOneArray) {
  Reading reading("a", "y[,1] y[,3]\n1 5\n2 6\nEND");
  EXPECT_EQ(reading.add("b", "y[,4] y[,2]\n7 3\n8 4\nEND").shown(), "y 2x4: 1 2 3 4 5 6 7 8");
  EXPECT_EQ(reading.add("c", "y[,1]\n9\nEND").shown(), "y 1x1: 9; [repeated-data]");
}

TEST(RectangularTable, ErrorsGiveThePlaceTheValueAndTheCause) {
  for (const auto &[text, expected] : Cases{
           {"x[] y[]\n1\n2 3\n4 5 6\nEND",
            "2:1: error: the header has 2 columns, but this row has 1 [row-length]"},
           {"x[] y[]\n1 2 3\nEND",
            "2:1: error: the header has 2 columns, but this row has 3 [row-length]"},
           {"x[] y[]\n1 ?\nEND", "2:3: error: `?` in `y` is not a number [not-a-number]"},
           {"x[,1] x[,1]\n",
            "1:7: error: column 2 of the header repeats an earlier one [bad-header]"},
           {"x[1]\n", "1:3: error: expected `,` or `]`, but found `1` [unexpected-token]"},
           {"x[,0]\n", "1:4: error: expected an index from 1, but found `0` [unexpected-token]"},
           {"x[,1e9]\n1\n", "1:1: error: this makes more than 100000000 values [array-too-large]"}})
    EXPECT_EQ(errorIn("d", text), expected);
}

} // namespace
} // namespace lacewing
