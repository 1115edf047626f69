#include "compiler/script/Cursor.h"

#include "compiler/syntax/Problems.h"

#include <array>
#include <cctype>

namespace lacewing::script {
namespace {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr std::string_view kLineEnds = "\r\n";

/// The length of the blank that `text` starts with, or 0. DOS ends a file with 0x1A.
std::size_t blankLength(std::string_view text) {
  if (text.starts_with(kNoBreakSpace))
    return kNoBreakSpace.size();
  return text.find_first_of(" \t\f\v\x1A") == 0 ? 1 : 0;
}

} // namespace

Cursor::Cursor(Source script) : source(std::move(script)) { skipBlanks(); }

bool Cursor::findCommand() {
  while (!rest().empty() && atCommandEnd())
    takeBytes(1);
  return !rest().empty();
}

bool Cursor::atCommandEnd() const { return rest().empty() || atAnyOf("\r\n;"); }

bool Cursor::atAnyOf(std::string_view symbols) const {
  return !rest().empty() && symbols.find(rest()[0]) != std::string_view::npos;
}

bool Cursor::take(char symbol) {
  if (!rest().starts_with(symbol))
    return false;
  takeBytes(1);
  return true;
}

void Cursor::expect(char symbol) {
  if (!take(symbol))
    refuse(fmt::format("`{}`", symbol));
}

Cursor::Token Cursor::takeWord() {
  const std::string_view text = rest();
  std::size_t length = 0;
  while (length < text.size() && (std::isalnum(static_cast<unsigned char>(text[length])) != 0 ||
                                  text[length] == '.' || text[length] == '_'))
    ++length;
  return takeBytes(length);
}

Cursor::Token Cursor::takeValue(bool inParentheses) {
  if (std::optional<Token> quoted = takeQuoted())
    return *quoted;
  const std::string_view text = rest();
  const std::string_view stops = inParentheses ? ",)" : ",;#";
  std::size_t length = 0;
  bool inBrackets = false;
  for (std::size_t k = 0; k < text.size() && text[k] != '\n' && text[k] != '\r';) {
    if (const std::size_t blank = blankLength(text.substr(k, 2)); blank > 0) {
      k += blank;
      continue;
    }
    const bool newWord = k > length && !inParentheses && text[k] != '[';
    if (text.substr(k).starts_with("/*") ||
        (!inBrackets && (newWord || stops.find(text[k]) != std::string_view::npos)))
      break;
    inBrackets = text[k] == '[' || (inBrackets && text[k] != ']');
    length = ++k;
  }
  return takeBytes(length);
}

Cursor::Token Cursor::takeRestOfLine() {
  const std::string_view line = restOfLine();
  if (Cursor ahead = *this; line.starts_with('"') && line.find('"', 1) != std::string_view::npos)
    if (const std::optional<Token> quoted = ahead.takeQuoted();
        quoted && ahead.restOfLine().empty()) {
      *this = ahead;
      return *quoted;
    }
  return takeBytes(line.size());
}

void Cursor::refuse(std::string_view wanted) const {
  const std::string_view line = restOfLine();
  refuseToken({std::string(line), {source, position, position + line.size()}}, wanted);
}

std::string_view Cursor::restOfLine() const {
  return rest().substr(0, rest().find_first_of(kLineEnds));
}

std::optional<Cursor::Token> Cursor::takeQuoted() {
  // The first pair is that of JAGS 1, which runjags still writes.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kQuotes{
      {{"<\"", "\">"}, {"\"", "\""}, {"'", "'"}, {"“", "”"}, {"‘", "’"}}};
  for (const auto &[opening, closing] : kQuotes) {
    if (!at(opening))
      continue;
    const std::size_t end = rest().find(closing, opening.size());
    if (end == std::string_view::npos ||
        rest().substr(0, end).find_first_of(kLineEnds) != std::string_view::npos)
      Diagnostic(problem::kUnclosedBracket, {source, position, position + opening.size()}, closing,
                 "the end of the line")
          .raise();
    Token token = takeBytes(end + closing.size());
    token.text = token.text.substr(opening.size(), end - opening.size());
    token.quoted = true;
    return token;
  }
  return std::nullopt;
}

Cursor::Token Cursor::takeBytes(std::size_t count) {
  Token token{std::string(rest().substr(0, count)), {source, position, position + count}};
  if (count > 0)
    lastEnd = position += count;
  skipBlanks();
  return token;
}

void Cursor::skipBlanks() {
  for (;;)
    if (const std::size_t blank = blankLength(rest().substr(0, 2)); blank > 0)
      position += blank;
    else if (at("#"))
      position += restOfLine().size();
    else if (!at("/*"))
      return;
    else if (const std::size_t end = rest().find("*/", 2); end != std::string_view::npos)
      position += end + 2;
    else
      Diagnostic(problem::kUnclosedComment, {source, position, position + 2}).raise();
}

void refuseToken(const Cursor::Token &found, std::string_view wanted) {
  Diagnostic(problem::kUnexpectedToken, found.range, wanted,
             found.range.text().empty() ? "the end of the line"
                                        : fmt::format("`{}`", excerpt(found.range.text())))
      .raise();
}

} // namespace lacewing::script
