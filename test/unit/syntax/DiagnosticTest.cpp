#include "test/unit/syntax/Refusal.h"

#include <gmock/gmock.h>

#include <fstream>

namespace lacewing {
namespace {

constexpr Problem kExample{"example", "`{}` is {}"};

TEST(Source, CountsLinesOfAnyEndingAndColumnsInCharacters) {
  const Source source = makeSource("f", "a\r\nb\rc\n\u03C4 = x");
  EXPECT_EQ((SourceRange{source, 12, 13}.place()), "f:4:5");
  EXPECT_EQ((SourceRange{source, 3, 4}.enclosingLine().text()), "b");
}

TEST(Source, ReadsAFileWithoutItsByteOrderMark) {
  const std::filesystem::path path = testing::TempDir() + "lacewing-source-test.bug";
  std::ofstream(path) << "\xEF\xBB\xBFmodel";
  EXPECT_EQ(readSource(path)->text, "model");
  std::filesystem::remove(path);
}

TEST(Source, NamesWhyAFileCannotBeRead) {
  EXPECT_EQ(refusalOf([] { return readSource("absent.bug"); }),
            "error: cannot read `absent.bug`: No such file or directory [unreadable-file]\n");
  EXPECT_EQ(refusalOf([] { return readSource("."); }),
            "error: cannot read `.`: Is a directory [unreadable-file]\n");
  EXPECT_EQ(firstLine(refusalOf([] { return makeSource("f", std::string("m\0o\0", 4)); })),
            "error: `f` is not UTF-8 text [not-text]");
}

TEST(Diagnostic, ShowsNoControlCharacters) {
  EXPECT_EQ(render(Diagnostic(kExample, {}, "a\x1B[2J\nb", 1), "error"),
            "error: `a [2J b` is 1 [example]\n");
}

TEST(Diagnostic, ShowsPlaceCaretNotesAndHint) {
  const Source source = makeSource("trial.bug", "model {\n\tr[i] ~ dbin(p, n) # \xE9\r\n}");
  Diagnostic diagnostic(kExample, {source, 9, 13}, "r[2]", 14);
  diagnostic.note("from trial.json").note("in here", {source, 0, 20}).hint("swap them");
  EXPECT_EQ(render(diagnostic, "warning"), "trial.bug:2:2: warning: `r[2]` is 14 [example]\n"
                                           "  2 |  r[i] ~ dbin(p, n) # \uFFFD\n"
                                           "    |  ^~~~\n"
                                           "note: from trial.json\n"
                                           "trial.bug:1:1: note: in here\n"
                                           "  1 | model {\n"
                                           "    | ^~~~~~~\n"
                                           "hint: swap them\n");
}

TEST(Diagnostic, CutsALongLineToAWindow) {
  const Source source = makeSource("f", repeated("1,", 500) + "x" + repeated(",2", 500));
  EXPECT_EQ(render(Diagnostic(kExample, {source, 1000, 1001}, "x", "odd"), "error"),
            "f:1:1001: error: `x` is odd [example]\n  1 | ..." + repeated("1,", 30) + "x" +
                repeated(",2", 29) + ",...\n    | " + repeated(" ", 63) + "^\n");
}

TEST(Spelling, SuggestsOnlyWhatIsClose) {
  const std::vector<std::string> names{"dnorm", "dlnorm", "dgamma", "Tav", "tau", "N", "mu"};
  EXPECT_EQ(closestSpelling("dnrom", names), "dnorm");
  EXPECT_EQ(closestSpelling("dgama", names), "dgamma");
  EXPECT_EQ(closestSpelling("Tau", names), "tau");
  EXPECT_EQ(closestSpelling("n", names), "N");
  EXPECT_EQ(closestSpelling("x", names), std::nullopt);
  EXPECT_EQ(closestSpelling("sigma", names), std::nullopt);
}

} // namespace
} // namespace lacewing
