#include "test/unit/data/Reading.h"

#include <gmock/gmock.h>

namespace lacewing {
namespace {

using testing::EndsWith;

TEST(RData, ReadsEveryKindOfValue) {
  for (const auto &[value, expected] :
       Cases{{"c(3L, 1e+05, -.5, +2, 3.00000E+00, 1e999)", "6: 3 100000 -0.5 2 3 inf"},
             {"c(NA, NA_real_, NA_integer_, NaN, TRUE, F, Inf, -Inf)",
              "8: nan nan nan nan 1 0 inf -inf"},
             {"c(-1:1, c(5:4))", "5: -1 0 1 5 4"},
             {"c(a = 1, `b c` = 2, \"T\" = 3, T = 4)", "4: 1 2 3 4"},
             {"as.integer(c(2.7, 3))", "2: 2 3"},
             {"numeric(0)", "0: "},
             {"c(\"b\", NA, 'a\\'s', \"b\", NA)", "5: 2 nan 1 2 nan (a's|b)"},
             {"structure(c(2L, 1L), levels = c(\"lo\", \"hi\"), class = \"factor\")",
              "2: 2 1 (lo|hi)"},
             {"structure(1:6, dim = 2:3, dimnames = list(NULL, c(\"a)\", \"#\", \"c\")))",
              "2x3: 1 2 3 4 5 6"},
             {"structure(1:2, .Dim = as.integer(2), \"scaled:center\" = c(a = 1))", "2: 1 2"}})
    EXPECT_EQ(Reading("d.R", "x <- " + value).shown(), "x " + expected);
}

TEST(RData, ReadsEveryOuterForm) {
  for (const std::string text :
       {"N <- 2; y = c(1, 5)", "\xEF\xBB\xBF\"N\" <-\r\n2 # caf\xE9\r\n`y` <-\r\nc(1,\r\n5)",
        "list (N=2,\u00A0y=c(1,5), z=NULL)", "data <- list(N=2)\nlist(y=c(1,5))",
        "structure(list(2, c(1, 5)), .Names = c(\"N\", \"y\"))",
        "structure(list(N = 2, y = c(1, 5)), class = \"data.frame\", row.names = c(NA, -2L))",
        "N <- 2\n.RNG.name <- \"base::Super-Duper\"\n.RNG.seed <- 1\ny <- c(1, 5)"})
    EXPECT_EQ(Reading("data.txt", text).shown(), "N 1: 2; y 2: 1 5") << text;
}

TEST(RData, ElementOrderFollowsTheProgramThatWroteTheFile) {
  const std::string byRow = "A 2x3: 1 4 2 5 3 6";
  const std::string byColumn = "A 2x3: 1 2 3 4 5 6";
  for (const auto &[text, expected] :
       Cases{{"list(A=structure(.Data=1:6, .Dim=c(2,3)))", byRow},
             {"A <- structure(1:6, .Dim=c(2,3))", byColumn},
             {"list(A=structure(1:6, dim=c(2,3)))", byColumn},
             {"structure(list(A=structure(1:6, .Dim=c(2,3))), .Names='A')", byColumn},
             {"list(A=structure(1:6, .Dim=c(2,3)))", byColumn + "; [doubtful-order]"},
             {"A <- structure(.Data=1:6, .Dim=c(2,3))", byColumn + "; [doubtful-order]"}}) {
    const Reading reading("d", text);
    EXPECT_EQ(reading.shown(), expected) << text;
    EXPECT_EQ(reading.dataset.bugsForm.has_value(), expected == byRow) << text;
    EXPECT_EQ(Reading("d", text, ElementOrder::RowMajor).shown(), byRow);
    EXPECT_EQ(Reading("d", text, ElementOrder::ColumnMajor).shown(), byColumn);
  }
  EXPECT_EQ(Reading("d", "list(A=structure(.Data=1:12, .\nDim=c(2,3,2)))").shown(),
            "A 2x3x2: 1 7 3 9 5 11 2 8 4 10 6 12");
}

TEST(RData, RefusesAnOrderThatCannotBeTold) {
  EXPECT_THAT(errorIn("d", "list(A=structure(.Data=1:6, dim=2:3))"), EndsWith("[unknown-order]"));
  const std::string first = "list(A=structure(.Data=1:6, .Dim=2:3), B=structure(1:4, .Dim=";
  EXPECT_THAT(errorIn("d", first + "c(2,2)))"), EndsWith("without `.Data=` [unknown-order]"));
  EXPECT_EQ(errorIn("d", first + "c(1,4)))"), "accepted");
}

TEST(RData, ErrorsGiveThePlaceTheValueAndTheCause) {
  for (const auto &[text, expected] : Cases{
           {"N <- 1\nm <- structure(1:19, .Dim = c(4, 5))",
            "2:22: error: `m` has 19 values, but its dimensions 4 x 5 need 20 [wrong-length]"},
           {"m <- structure(1, .Dim = 0.5)",
            "1:26: error: the dimensions of `m` must be whole numbers from 0 [bad-dimensions]"},
           {"m <- structure(1:4, .dim = c(2, 2))",
            "1:21: error: expected `.Data` or `.Dim`, but found `.dim` [unexpected-token]"},
           {"y <- c(1, na)", "1:11: error: `na` in `y` is not a number [not-a-number]"},
           {"y <- c(1.2.3)",
            "1:8: error: expected a value of `y`, but found `1.2.3` [unexpected-token]"},
           {"y <- c(1 2)", "1:10: error: expected `,` or `)`, but found `2` [unexpected-token]"},
           {"y <- c(1, 2\n",
            "1:12: error: expected `,` or `)`, but found the end of the file [unexpected-token]"},
           {"y <- 1/3", "1:7: error: expected a new line or `;`, but found `/` [unexpected-token]"},
           {"y <- rep(0, 3)",
            "1:6: error: `y` is a call of `rep`, which is not data [unsupported-value]"},
           {"y <- c(1, 'a')",
            "1:6: error: `y` is a mix of text and numbers, which is not data [unsupported-value]"},
           {"\"y <- 1", "1:1: error: this quotation is never closed [unclosed-quote]"}})
    EXPECT_EQ(errorIn("d.R", text), expected);
}

TEST(RData, RefusesWhatIsTooLargeOrTooDeep) {
  for (const std::string value : {"1:1e12", "1:Inf", "numeric(1e30)",
                                  "structure(1, dim = c(1e5, 1e5))", "structure(1, dim = 1e300)"})
    EXPECT_THAT(errorIn("d.R", "x <- " + value), EndsWith("[array-too-large]")) << value;
  EXPECT_THAT(errorIn("d.R", "x <- " + repeated("c(", 100000)), EndsWith("[nested-too-deeply]"));
}

TEST(Dataset, FilesAccumulateAndALaterValueWins) {
  EXPECT_EQ(Reading("a.R", "N <- 1; y <- 2").add("b.json", R"({"N": 3, "z": 4})").shown(),
            "N 1: 3; y 1: 2; z 1: 4; [repeated-data]");
  for (const std::string name : {"d.R", "d.csv", "d.json", "d"})
    EXPECT_EQ(Reading(name, " \n").shown(), "[no-data]");
}

TEST(Dataset, SetsAScalar) {
  Reading reading("d.R", "N <- 1:3");
  setScalar("N=100", reading.dataset);
  setScalar("tau.b = -1e-3", reading.dataset);
  EXPECT_EQ(reading.shown(), "N 1: 100; tau.b 1: -0.001");
  for (const std::string text : {"", "N", "N=", "=1", "N=ten", "N=1,2"})
    EXPECT_THAT(firstLine(refusalOf([&] { setScalar(text, reading.dataset); })),
                EndsWith("`" + text + "` is not of the form `name=number` [bad-setting]"));
}

} // namespace
} // namespace lacewing
