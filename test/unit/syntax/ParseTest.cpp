#include "compiler/syntax/Parse.h"

#include "test/unit/syntax/Refusal.h"

#include <gtest/gtest.h>

namespace lacewing {
namespace {

ast::File parse(const std::string &text, bool ignoreTrailingText = false) {
  return parseModel(makeSource("m.bug", text), ignoreTrailingText);
}

ast::Relation relation(const std::string &text) {
  return std::get<ast::Relation>(parse("model {" + text + "}").model.at(0).node);
}

std::string model(const std::string &statement) { return "model {\n  " + statement + "\n}\n"; }

TEST(Parse, GroupsOperatorsAsJagsDoes) {
  for (const auto &[written, read] : std::vector<std::pair<std::string, std::string>>{
           {"2^3**2", "(2^(3^2))"},
           {"2^-1*4", "((2^(-1)) * 4)"},
           {"-2^2", "(-(2^2))"},
           {"-1:2", "((-1):2)"},
           {"1:N-1", "((1:N) - 1)"},
           {"2*1:3", "(2 * (1:3))"},
           {"a*A%*%v", "(a * (A %*% v))"},
           {"a%%b%/%c", "((a %% b) %/% c)"},
           {"8/2*2-1+x", "((((8 / 2) * 2) - 1) + x)"},
           {"a||b&&c<=d+1", "(a || (b && (c <= (d + 1))))"},
           {"!a==b&c|+d", "(((!(a == b)) & c) | (+d))"},
           {"1.+.5+1e3+1.0E-6+2L", "((((1 + 0.5) + 1000) + 1e-06) + 2)"}})
    EXPECT_EQ(ast::print(parse(model("x = " + written))), model("x <- " + read));
}

TEST(Parse, PrintsOnlyTheParenthesesNeeded) {
  for (const std::string text :
       {"a - (b - c)", "(a + b) * c", "(-2)^2", "2^-x", "(a^b)^c", "1:(N - 1)", "(a < b) == c",
        "-(a * b)", "(!a) + 1", "f(x[, 1], sd = a + b, g())", "x[]"})
    EXPECT_EQ(ast::print(relation("y <- " + text).value), text);
  EXPECT_EQ(ast::print(relation("y <- ((a * b)) + (c)").value), "a * b + c");
}

TEST(Parse, ReadsAllThreeJagsBlocks) {
  EXPECT_EQ(ast::print(parse("var a, b[N,2]; data { z = 1; } /* **/ model { # note\n"
                             "for (i in 1:N) { logit(p[i])< -a y[i] ~ dbern(p[i]);; }; }")),
            "var a, b[N, 2]\ndata {\n  z <- 1\n}\nmodel {\n  for (i in (1:N)) {\n"
            "    logit(p[i]) <- a\n    y[i] ~ dbern(p[i])\n  }\n}\n");
}

TEST(Parse, EveryHeadingAndWrapperGivesTheSameModel) {
  const std::string body = "{ x ~ dflat() }";
  for (const std::string &text :
       {body, "model;" + body, "model rats;" + body, "m <- function() " + body,
        "model = function()" + body, "nimbleCode(" + body + ")", "code <- nimbleCode(" + body + ")",
        "\xEF\xBB\xBFmodel\r\n# caf\xE9\r\n/* \xFF */" + body, "model\u00A0{" + body + "}"})
    EXPECT_EQ(ast::print(parse(text)), model("x ~ dflat()")) << text;
}

TEST(Parse, AttachesBoundsHoweverTheyAreWritten) {
  for (const std::string value : {"dexp(1)T(2,)", "dexp(1) %_% T(2,)", "dexp(1); T(2,)",
                                  "dexp(1)\nT(2,);", "T(dexp(1), 2, )"})
    EXPECT_EQ(ast::print(parse(model("x ~ " + value))), model("x ~ dexp(1) T(2, )"));
  const std::string several = model("x ~ dexp(1) C(a, ) T(, b) I(, )");
  EXPECT_EQ(ast::print(parse(several)), several);
}

TEST(Parse, KeywordsAreAlsoNames) {
  for (const std::string name : {"T", "I", "C", "model", "data", "var", "function", "distribution",
                                 "if", "tau.b_1", "\u03C4"}) {
    const std::string text =
        model(fmt::format("x ~ dnorm(0, {0} = {0})\n  {0}[1] <- {0}\n  {0} ~ dflat()", name));
    EXPECT_EQ(ast::print(parse(text)), text);
  }
}

TEST(Parse, ALoopOfOneStatementNeedsNoBraces) {
  EXPECT_EQ(ast::print(parse("model { for (i in v) x[i] <- 1 \n y <- 2 }")),
            model("for (i in v) {\n    x[i] <- 1\n  }\n  y <- 2"));
}

TEST(Parse, RecordsRangesAndParentheses) {
  const ast::Relation parsed = relation("\n  y[i] ~ dnorm((a + b) * 2, 1) T(0,)");
  EXPECT_EQ(parsed.range.place(), "m.bug:2:3");
  EXPECT_EQ(parsed.target.range.text(), "y[i]");
  EXPECT_EQ(parsed.value.range.text(), "dnorm((a + b) * 2, 1)");
  EXPECT_EQ(parsed.bounds.at(0).range.text(), "T(0,)");
  const ast::Expr &mean = parsed.value.operands.at(0);
  EXPECT_EQ(mean.range.text(), "(a + b) * 2");
  EXPECT_FALSE(mean.parenthesised);
  EXPECT_TRUE(mean.operands.at(0).parenthesised);
}

TEST(Parse, ReadsDefinitionsOnEitherSideOfTheModel) {
  EXPECT_EQ(ast::print(parse("distribution x[length(a)] ~ dd|d.d(a[], B[,]) {\n"
                             "  log_density <- -a \n require(a >= 0); c = 1 }\n"
                             "model {}\nfunction mean(v) <- sum(v) / 2")),
            "distribution x[length(a)] ~ dd|d.d(a[], B[, ]) {\n  require((a >= 0))\n"
            "  log_density <- (-a)\n  c <- 1\n}\n"
            "function mean(v) {\n  value <- (sum(v) / 2)\n}\nmodel {\n}\n");
}

TEST(Parse, DefinitionsInPartOfAFileKeepTheirPlace) {
  const Source source = makeSource("lib.bug", "$ /*\nfunction f(x) <- x + 12345 @");
  const std::vector<ast::Definition> definitions = parseDefinitions({source, 5, 28});
  ASSERT_EQ(definitions.size(), 1U);
  EXPECT_EQ(definitions[0].range.place(), "lib.bug:2:1");
  EXPECT_EQ(definitions[0].range.text(), "function f(x)");
  EXPECT_EQ(ast::print(definitions[0].assignments.at(0).value), "x + 12");
}

TEST(Parse, SkipsTextAroundTheModelOnRequest) {
  EXPECT_EQ(ast::print(parse("Rats' model (2): model data { x <- 1 } function of age) }", true)),
            model("x <- 1"));
  const ast::File file = parse(
      "function f() { value <- 1 } data { z <- 1 } model {} function g() <- 2 \n Data:", true);
  EXPECT_EQ(file.definitions.size(), 2U);
  EXPECT_EQ(file.data.size(), 1U);
}

TEST(Parse, AcceptsLargeModels) {
  EXPECT_EQ(parse(model(repeated("y[i] ~ dnorm(a + b * x[i], t)\n", 5000))).model.size(), 5000U);
  const std::string longSum = "1" + repeated(" + 1", kMaxOperatorChain);
  EXPECT_EQ(ast::print(relation("x <- " + longSum).value), longSum);
  EXPECT_EQ(relation("x <- " + repeated("(", 190) + "7" + repeated(")", 190)).value.number, 7);
}

} // namespace
} // namespace lacewing
