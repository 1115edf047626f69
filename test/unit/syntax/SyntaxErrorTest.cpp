#include "compiler/syntax/Parse.h"
#include "test/unit/syntax/Refusal.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

namespace lacewing {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

std::string refusal(const std::string &text, bool ignoreTrailingText = false) {
  return refusalOf([&] { return parseModel(makeSource("m", text), ignoreTrailingText); });
}

std::string inModel(const std::string &statements) { return "model {\n" + statements + "\n}\n"; }

TEST(SyntaxError, GivesThePlaceAndTheCause) {
  for (const auto &[statement, expected] : std::vector<std::pair<std::string, std::string>>{
           {"x ~ dnorm(0 1)",
            "2:13: error: a comma or an operator is missing between `0` and `1` [missing-comma]"},
           {"x <- y[i j]",
            "2:10: error: a comma or an operator is missing between `i` and `j` [missing-comma]"},
           {"x ~ dnorm(a b, 1)",
            "2:13: error: a comma or an operator is missing between `a` and `b` [missing-comma]"},
           {"x ~ dnorm(0, 1\ny <- 2", "2:15: error: expected `)` before `y` [unclosed-bracket]"},
           {"x <- f(y[1)", "2:11: error: expected `]` before `)` [unclosed-bracket]"},
           {"x <- f(1))", "2:10: error: this `)` closes nothing [unopened-bracket]"},
           {"x ~ dnorm(, 1)", "2:11: error: argument 1 of `dnorm` is missing [missing-argument]"},
           {"x <- a \u2013 b",
            "2:8: error: `\u2013` is a typographic form of `-` [typographic-character]"},
           {"x <- d$y", "2:7: error: `$` has no meaning in a model [stray-character]"},
           {"/* x <- 1", "2:1: error: this `/*` has no `*/` [unclosed-comment]"},
           {"x <- 1 < y < 3", "2:12: error: `<` cannot take the result of a `<` without "
                              "parentheses [chained-operator]"},
           {"x ~ dexp(1) T(0)", "2:13: error: `T` takes a lower and an upper bound, in that order "
                                "[malformed-bound]"},
           {"x <- if (a) 1 else 2",
            "2:6: error: `if` inside an expression is not supported [unsupported-if]"},
           {"x <- 1e999",
            "2:6: error: 1e999 is outside the range of double precision [number-out-of-range]"}})
    EXPECT_EQ(firstLine(refusal(inModel(statement))), "m:" + expected);
}

TEST(SyntaxError, SaysWhatWasExpected) {
  for (const auto &[statement, expected] : std::vector<std::pair<std::string, std::string>>{
           {"x <- 1 +", "a value after `+`, but found `}`"},
           {"x <- 2 * * 3", "a value after `*`, but found `*`"},
           {"x dnorm(0, 1)", "`~` or `<-` after `x`, but found `dnorm`"},
           {"x[1] + 1 <- 2", "`~` or `<-` after `]`, but found `+`"},
           {"x ~ dflat", "`(` after `dflat`, but found `}`"},
           {"x ~ 1", "a name after `~`, but found `1`"},
           {"x <- f(a; b)", "`,` or `)` after `a`, but found `;`"},
           {"x <- 1, y <- 2", "a statement, but found `,`"},
           {"x ~ dnorm(0, 1) + 2", "a statement, but found `+`"},
           {"for (i = 1:3) {}", "`in` after `i`, but found `=`"}})
    EXPECT_THAT(refusal(inModel(statement)),
                HasSubstr("error: expected " + expected + " [unexpected-token]"));
}

TEST(SyntaxError, HintsAtCommonSlips) {
  EXPECT_THAT(refusal(inModel("x <- 2y\nz <- 1")), HasSubstr("is an operator missing before it"));
  EXPECT_THAT(refusal(inModel("x <- step(y<-1)")), HasSubstr("write `< -` with a space"));
  EXPECT_THAT(refusal(inModel("x <- y[1][2]")), HasSubstr("all indices in one bracket"));
}

TEST(SyntaxError, FindsTheUnclosedBlockByItsIndentation) {
  EXPECT_EQ(refusal("model {\n  for (i in v) {\n    x[i] <- 1\n}\n"),
            "m:4:2: error: expected `}` before the end of the file [unclosed-bracket]\n"
            "  4 | }\n"
            "    |  ^\n"
            "m:1:7: note: this `{` is never closed\n"
            "  1 | model {\n"
            "    |       ^\n"
            "m:2:16: note: going by the indentation, this is the block that lacks its `}`\n"
            "  2 |   for (i in v) {\n"
            "    |                ^\n");
}

TEST(SyntaxError, TheFileHoldsOneModelAndNothingElse) {
  EXPECT_EQ(firstLine(refusal("model {}\nlist(N = 3)")),
            "m:2:1: error: `list` comes after the end of the model [trailing-text]");
  EXPECT_THAT(refusal("model {} }"), HasSubstr("[trailing-text]"));
  EXPECT_THAT(refusal("Rats model {}"), HasSubstr("expected `model {`"));
  for (const std::string text : {"", "# nothing\n", "x ~ dnorm(0, 1)", "N <- 3", "list(N = 3)"})
    for (const bool ignoreTrailingText : {false, true})
      EXPECT_THAT(firstLine(refusal(text, ignoreTrailingText)), EndsWith("[no-model]")) << text;
}

TEST(SyntaxError, RefusesWhatWouldOverflowTheStack) {
  for (const std::string opening : {"(", "f(", "y[", "-", "!", "2^"})
    EXPECT_THAT(refusal(inModel("x <- " + repeated(opening, 100000))),
                HasSubstr("more than 200 levels deep [nested-too-deeply]"));
  for (const std::string opening : {"{", "for (i in v) "})
    EXPECT_THAT(refusal(inModel(repeated(opening, 100000))), HasSubstr("[nested-too-deeply]"));
  EXPECT_THAT(refusal(inModel("x <- 1" + repeated("+1", kMaxOperatorChain + 1))),
              HasSubstr("more than 2000 operators [chain-too-long]"));
  const std::string half = repeated("+1", kMaxOperatorChain / 2 + 1);
  EXPECT_THAT(refusal(inModel("x <- f(1" + half + ")" + half)), HasSubstr("[chain-too-long]"));
}

TEST(SyntaxError, AnyRunOfTokensIsReadOrRefusedWithAPlace) {
  const auto token = rc::gen::element<std::string>(
      "model {", "data", "var", "function", "distribution", "for", "in", "x", "T", "1", "x <- ",
      "x ~ d(", "(", ")", "[", "]", "{", "}", ",", ";", "~", "=", "<", ":", "-", "|", "\xE9", "\n");
  EXPECT_TRUE(rc::check([&](bool ignoreTrailingText) {
    std::string text;
    for (const std::string &piece : *rc::gen::container<std::vector<std::string>>(token))
      text += piece + " ";
    for (const std::string &file : {text, inModel(text), inModel("x <- " + text)}) {
      const std::string outcome = refusal(file, ignoreTrailingText);
      RC_ASSERT(outcome == "accepted" || outcome.starts_with("m:"));
    }
  }));
}

} // namespace
} // namespace lacewing
