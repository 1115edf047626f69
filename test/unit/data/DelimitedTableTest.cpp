#include "test/unit/data/Reading.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

namespace lacewing {
namespace {

constexpr const char *kClean = "g 3: 2 1 2 (a|b); y 3: 1.5 nan -2";

TEST(DelimitedTable, ReadsTheSameHoweverItWasSaved) {
  for (const std::string text :
       {"y,g\n1.5,b\nNA,a\n-2,b\n", "y\tg\n1.5\tb\n\ta\n-2\tb", "y;g\n1,5;b\n;a\n-2;b\n",
        "y,g\n\"1,5\",b\n#N/A,a\n-2,b\n", "\xEF\xBB\xBFy,g\r\n1.5,b\r\n,a\r\n-2,b\r\n",
        "y,g\r1.5,b\r,a\r-2,b\r", "\ny , g\n\n1.5, b\n,a,\n  \n-2,b\n,\n,\n",
        "y,g,\n1.5,b,\n,a\n-2,b,\n", "\"\",\"y\",\"g\"\n\"1\",1.5,\"b\"\n2,NA,a\n3,-2,b\n"})
    for (const std::string fileName : {"d.CSV", "d.txt"})
      EXPECT_EQ(Reading(fileName, text).shown(), kClean) << text;
  EXPECT_EQ(Reading("d.txt", "  y   g\n1.5  b\n NA a\n-2 b\n").shown(), kClean);
}

TEST(DelimitedTable, SaysWhatItSkips) {
  for (const std::string title : {"Trial 2\n\n", "Trial 2,\n,\n", "Site A, May, 2024\n"})
    EXPECT_EQ(Reading("d.csv", title + "y,g\n1.5,b\n,a\n-2,b\n").shown(),
              std::string(kClean) + "; [skipped-title]");
  EXPECT_EQ(Reading("d.csv", "y\n1\n\n2\n").shown(), "y 2: 1 2; [skipped-row]");
}

TEST(DelimitedTable, CodesTextAndTruthValues) {
  EXPECT_EQ(Reading("d.csv", "the site,ok,day\n\"b,\n\"\"2\"\"\",TRUE,2024-02-01\n"
                             "F,false,2024-01-31\n")
                .shown(),
            "day 2: 2 1 (2024-01-31|2024-02-01); ok 2: 1 0; the.site 2: 2 1 (F|b,\n\"2\")");
  // Texts that differ only in bytes that are not UTF-8 must not merge.
  EXPECT_EQ(Reading("d.csv", "x\ncaf\xE9\ncaf\xE8\n").dataset.arrays.at("x").values,
            (std::vector<double>{2, 1}));
}

TEST(DelimitedTable, WarnsOfCodesThatMayMislead) {
  EXPECT_EQ(Reading("d.csv", "g\nNorth\nNORTH.\n").shown(),
            "g 2: 2 1 (NORTH.|North); [similar-labels]");
  EXPECT_EQ(Reading("d.csv", "day\n31.01.2024\n01.02.2024\n").shown(),
            "day 2: 2 1 (01.02.2024|31.01.2024); [unordered-dates]");
}

TEST(DelimitedTable, ErrorsGiveThePlaceTheValueAndTheCause) {
  for (const auto &[text, expected] :
       Cases{{"x,y\n1,2\n3,4\n3,?\n", "4:3: error: `?` in `y` is not a number [not-a-number]"},
             {"x,y\n1,5%\n2,7%\n", "2:3: error: `5%` in `y` is not a number [not-a-number]"},
             {"x\ty\n1\t1,234\n", "2:3: error: `1,234` in `y` is not a number [not-a-number]"},
             {"x;y\n1,5;1.234\n", "2:5: error: `1.234` in `y` is not a number [not-a-number]"},
             {"x,y\n1,2\n3,4,5\n6,7\n",
              "3:1: error: the header has 2 columns, but this row has 3 [row-length]"},
             {"1,2\n3,4\n",
              "1:1: error: column 1 of the header is the number 1, not a name [bad-header]"},
             {"x,x\n1,2\n", "1:3: error: column 2 of the header repeats the name `x` [bad-header]"},
             {"x,,z\n1,2,3\n", "1:2: error: column 2 of the header has no name [bad-header]"},
             {"x,y\n1,\"a\n2,b\n", "2:3: error: this quotation is never closed [unclosed-quote]"}})
    EXPECT_EQ(errorIn("d.csv", text), expected);
}

TEST(Dataset, AnyTextIsReadOrRefusedWithAPlace) {
  const auto piece = rc::gen::element<std::string>(
      "list(", "structure(", "c(", ".Dim=", ".Data=", "x", "x[", "x <- ", "\"x\":", "1", "2.5",
      "NA", "END", "(", ")", "[", "]", "{", "}", ",", ";", ":", "=", "-", "\"", "\\", "\xE9", " ",
      "\n");
  EXPECT_TRUE(rc::check([&] {
    const auto pieces = *rc::gen::container<std::vector<std::string>>(piece);
    const std::string text = fmt::format("{}", fmt::join(pieces, ""));
    for (const auto &[fileName, start] :
         Cases{{"d", ""}, {"d.csv", ""}, {"d.R", "x <- "}, {"d", "x[] "}, {"d", "{\"x\": ["}}) {
      const std::string outcome = errorIn(fileName, start + text + "}");
      RC_ASSERT(outcome == "accepted" || std::isdigit(outcome.front()) != 0);
    }
  }));
}

} // namespace
} // namespace lacewing
