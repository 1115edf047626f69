#include "test/unit/data/Reading.h"

#include <gmock/gmock.h>

namespace lacewing {
namespace {

std::string objectWith(const std::string &value) { return R"({"x": )" + value + "}"; }

TEST(Json, ReadsEveryKindOfValue) {
  for (const auto &[value, expected] :
       Cases{{"2.5e1 ", "1: 25"},
             {"[null, true, false]", "3: nan 1 0"},
             {"[[1, 2, 3], [4, 5, 6]]", "2x3: 1 4 2 5 3 6"},
             {"[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]", "2x2x2: 1 5 3 7 2 6 4 8"},
             {"[[], []]", "2x0: "},
             {R"([NaN, -Infinity, "NA", "Inf", "1.5"])", "5: nan -inf nan inf 1.5"},
             {R"(["m", null, "\u00e9", "f"])", "4: 2 nan 3 1 (f|m|\u00E9)"}})
    EXPECT_EQ(Reading("d.json", objectWith(value)).shown(), "x " + expected);
}

TEST(Json, IsKnownByItsFirstCharacter) {
  const Reading reading("d", "\xEF\xBB\xBF{\r\n\".RNG.name\": \"base\",\r\n\"N\": 3}\r\n");
  EXPECT_EQ(reading.shown(), "N 1: 3");
  EXPECT_EQ(reading.dataset.arrays.at("N").range.place(), "d:3:2");
}

TEST(Json, ErrorsGiveThePlaceTheValueAndTheCause) {
  const std::string ragged = "error: `x` is not rectangular: found ";
  for (const auto &[value, expected] : Cases{
           {"[[1, 2],\n [3, 4, 5]]",
            "2:2: " + ragged + "3 values where the first has 2 [ragged-array]"},
           {"[1, [2]]",
            "1:11: " + ragged + "an array where the first has one value [ragged-array]"},
           {"[[], 2]", "1:12: " + ragged + "one value where the first has an array [ragged-array]"},
           {R"([1, "two"])", "1:11: error: `\"two\"` in `x` is not a number [not-a-number]"},
           {"[1, None]", "1:11: error: `None` in `x` is not a number [not-a-number]"},
           {"{}", "1:7: error: `x` is an object, which is not data [unsupported-value]"},
           {"[1, ]", "1:11: error: not valid JSON: a value is missing here [bad-json]"},
           {"1} {",
            "1:10: error: not valid JSON: there is more after the closing brace [bad-json]"}})
    EXPECT_EQ(errorIn("d.json", objectWith(value)), expected);
}

TEST(Json, RefusesBrokenStructure) {
  EXPECT_THAT(errorIn("d.json", objectWith("[1\n2]")), testing::StartsWith("2:"));
  for (const std::string text : {R"({"x": [1 2]})", R"({"x": 1)", R"({"x: 1})", "{x: 1}",
                                 R"({"x": 1,})", R"({"x": 1 "y": 2})", R"({"x": [1})", R"({"x":})"})
    EXPECT_THAT(errorIn("d.json", text), testing::EndsWith("[bad-json]")) << text;
  EXPECT_THAT(errorIn("d.json", R"([{"x": 1}])"), testing::HasSubstr("expected `{`"));
  EXPECT_THAT(errorIn("d.json", objectWith(repeated("[", 100000))),
              testing::EndsWith("[nested-too-deeply]"));
}

} // namespace
} // namespace lacewing
