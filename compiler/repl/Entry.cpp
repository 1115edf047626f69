#include "compiler/repl/Entry.h"

#include "compiler/repl/Brackets.h"
#include "compiler/repl/Commands.h"
#include "compiler/script/JagsSession.h"

#include <algorithm>
#include <iomanip>
#include <regex>
#include <sstream>

namespace lacewing {
namespace {

constexpr std::string_view kBlank = " \t\r\n";

/// Only the start is looked at, as std::regex recurses on each character.
bool startsLike(std::string_view text, const std::regex &pattern) {
  constexpr std::size_t kLongestStart = 200;
  text = text.substr(0, kLongestStart);
  return std::regex_search(text.begin(), text.end(), pattern,
                           std::regex_constants::match_continuous);
}

/// A name, perhaps with indices or an argument, and then `~`, `<-` or `=`.
bool startsWithRelation(std::string_view text) {
  std::size_t at = text.find_first_not_of(kBlank, text.find_first_of(" \t\r\n([~<=>"));
  if (at != std::string_view::npos && (text[at] == '(' || text[at] == '['))
    at = text.find_first_not_of(kBlank, closingBracket(text, at + 1) + 1);
  static const std::regex assignment("~(?!/)|<-|=(?!=)");
  return at != std::string_view::npos && text[at - 1] != '!' &&
         startsLike(text.substr(at), assignment);
}

} // namespace

Entry::Entry(std::string text)
    : source(makeSource("input", std::move(text))), plain(withoutComments(source->text)) {
  const std::size_t first = plain.find_first_not_of(" \t\r\n;");
  if (first == std::string::npos)
    return;
  rest = {source, first, plain.find_last_not_of(" \t\r\n;") + 1};
  kind = classify();
}

Entry::Kind Entry::classify() {
  static const std::regex model(R"((model(\s+[\w.]+\s*;?)?|data)\s*\{|\{|model$|var\s+[\w.])"),
      definition(R"((function|distribution)\s+[\w.])"), loop(R"((for|if)\s*\()"),
      // A variable may have the name of a command. `coda *` is one, and `-x` and `/x` are
      // arguments.
      operation(R"([\w.]+\s*([+^<>=!&|%]|[-/]\s|\*(?!\s*(,|$))))"),
      // These words begin commands of both kinds.
      jags(R"((model|data)\s+(in|to|clear)(\s|"|$)|set\s+(factory\s|seed\s+\d))");
  const std::string_view text = std::string_view(plain).substr(rest.begin, rest.end - rest.begin);
  if (startsLike(text, model))
    return Kind::Model;
  if (startsLike(text, definition))
    return Kind::Definitions;
  if (startsLike(text, loop) || startsWithRelation(text))
    return Kind::Statements;
  if (startsLike(text, operation))
    return Kind::Expressions;
  const std::string_view word =
      text.substr(0, text.starts_with('?') ? 1 : text.find_first_of(" \t\r\n("));
  const bool called = text.substr(word.size()).starts_with('(');
  // `rank(x)` is a function of the language.
  if (startsLike(text, jags) || (word == "load" && JagsSession::isCommand(text)) ||
      !findCommand(word) || (called && word == "rank"))
    return JagsSession::isCommand(text) && !called ? Kind::Jags : Kind::Expressions;
  command = word;
  rest.begin = std::min(plain.find_first_not_of(kBlank, rest.begin + word.size()), rest.end);
  if (called && closingBracket(plain, rest.begin + 1) + 1 == rest.end)
    rest = {source, rest.begin + 1, rest.end - 1};
  return Kind::Command;
}

bool Entry::needsMore() const {
  if (kind == Kind::Nothing || kind == Kind::Jags)
    return false;
  if (openBrackets(plain) > 0)
    return true;
  if (kind == Kind::Command)
    return false;
  const std::string_view whole = std::string_view(plain).substr(0, rest.end);
  const std::string_view lastLine =
      whole.substr(std::min(whole.find_first_not_of(kBlank, whole.rfind('\n') + 1), whole.size()));
  if (kind == Kind::Model)
    return !whole.ends_with('}') ||
           (whole[rest.begin] != '{' && whole.find("model") == std::string_view::npos);
  static const std::regex heading(R"((for|if)\s*\()");
  return std::string_view("+-*/^~,<>=&|").find(whole.back()) != std::string_view::npos ||
         (startsLike(lastLine, heading) &&
          closingBracket(lastLine, lastLine.find('(') + 1) + 1 == lastLine.size());
}

std::vector<std::string> Entry::words() const {
  std::vector<std::string> found;
  std::istringstream stream{std::string(rest.text())};
  for (std::string word; stream >> std::quoted(word, '"', '\0');) {
    if (const char *home = std::getenv("HOME"); home && word.starts_with("~/"))
      word.replace(0, 1, home);
    // A list such as `a, b[1, 2]` is one word.
    if (!found.empty() && (found.back().ends_with(',') || openBrackets(found.back()) > 0))
      found.back() += word;
    else
      found.push_back(std::move(word));
  }
  return found;
}

} // namespace lacewing
