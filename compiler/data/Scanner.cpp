#include "compiler/data/Scanner.h"

#include "compiler/data/Problems.h"

#include <algorithm>

namespace lacewing {
namespace {

constexpr std::string_view kNoBreakSpace = "\u00A0";

bool isAscii(char character) { return (character & 0x80) == 0; }

} // namespace

bool isNameCharacter(char character) {
  const char lower = static_cast<char>(character | 0x20);
  return (lower >= 'a' && lower <= 'z') || isDigit(character) || character == '.' ||
         character == '_' || !isAscii(character);
}

Scanner::Scanner(Source file) : source(std::move(file)), text(source->text) { advance(0); }

void Scanner::advance(std::size_t length) {
  position += length;
  lastEnd = position;
  while (!atEnd()) {
    const char next = text[position];
    if (next == ' ' || (next >= '\t' && next <= '\r'))
      ++position;
    else if (next == '#')
      position = std::min(text.find_first_of("\r\n", position), text.size());
    else if (!isAscii(next) && at(kNoBreakSpace))
      position += kNoBreakSpace.size();
    else
      break;
  }
}

void Scanner::rewind(Mark mark) {
  position = mark.position;
  lastEnd = mark.lastEnd;
}

std::size_t Scanner::wordLength(std::size_t from) const {
  std::size_t end = from;
  while (isNameCharacter(text[end]) &&
         (isAscii(text[end]) || text.compare(end, kNoBreakSpace.size(), kNoBreakSpace) != 0))
    ++end;
  return end - from;
}

bool Scanner::atLineStart() const {
  return std::any_of(&text[lastEnd], &text[position],
                     [](char c) { return c == '\n' || c == '\r'; });
}

bool Scanner::takeAssignment() {
  if (!at("<-"))
    return take('=');
  advance(2);
  return true;
}

bool Scanner::takeWord(std::string_view word) {
  if (!at(word) || wordLength(position) != word.size())
    return false;
  advance(word.size());
  return true;
}

bool Scanner::takeCall(std::string_view function) {
  const Mark start{position, lastEnd};
  if (takeWord(function) && take('('))
    return true;
  rewind(start);
  return false;
}

bool Scanner::takeValue(double &value) {
  if (std::size_t length = readNumber(rest(), value)) {
    length += text[position + length] == 'L' ? 1 : 0;
    if (isNameCharacter(text[position + length]) && wordLength(position + length) > 0)
      return false;
    advance(length);
    return true;
  }
  const std::size_t sign = at("-") ? 1 : 0;
  const std::string_view word = rest().substr(0, sign + wordLength(position + sign));
  const std::optional<double> named =
      word == "T" || word == "F" ? std::optional<double>(word == "T") : parseValue(word);
  if (word.empty() || !named)
    return false;
  value = *named;
  advance(word.size());
  return true;
}

std::string Scanner::takeQuoted() {
  std::string content;
  std::size_t end = position + 1;
  for (; end < text.size() && text[end] != text[position]; ++end) {
    if (text[end] == '\\' && (text[end + 1] == '\\' || text[end + 1] == text[position]))
      ++end;
    content += text[end];
  }
  if (end == text.size())
    Diagnostic(problem::kUnclosedQuote, here()).raise();
  advance(end + 1 - position);
  return content;
}

std::optional<std::string> Scanner::takeName() {
  if (atQuote())
    return takeQuoted();
  const std::size_t length = wordLength(position);
  // Typographic quotes and dashes, U+2000 and up, must not pass for letters.
  if (double number = 0; length == 0 || at("\xE2") || readNumber(rest(), number) > 0)
    return std::nullopt;
  std::string name = text.substr(position, length);
  advance(length);
  return name;
}

std::optional<std::string> Scanner::takeLabel() {
  const Mark start{position, lastEnd};
  std::optional<std::string> name = takeName();
  // WinBUGS reads the dot of `.Dim` as a token of its own, so published files may break after it.
  if (name == ".")
    *name += takeName().value_or("");
  if (name && take('='))
    return name;
  rewind(start);
  return std::nullopt;
}

void Scanner::skipArgument() {
  for (std::size_t depth = 0; !atEnd() && (depth > 0 || !(at(",") || at(")")));) {
    if (atQuote())
      takeQuoted();
    else if (take('('))
      ++depth;
    else if (take(')'))
      --depth;
    else
      advance(1);
  }
}

void Scanner::expect(char symbol) {
  if (!take(symbol))
    expected(fmt::format("`{}`", symbol)).raise();
}

void Scanner::close(std::size_t opening) {
  if (take(')'))
    return;
  const SourceRange call{source, opening, text.find('(', opening) + 1};
  expected("`,` or `)`").note("in the list that starts here", call).raise();
}

SourceRange Scanner::here() const {
  if (atEnd())
    return {source, lastEnd, lastEnd};
  const std::size_t sign = at("-") ? 1 : 0;
  return {source, position,
          position + std::max<std::size_t>(sign + wordLength(position + sign), 1)};
}

Diagnostic Scanner::expected(std::string_view wanted) const {
  const std::string found =
      atEnd() ? "the end of the file" : fmt::format("`{}`", excerpt(here().text()));
  Diagnostic diagnostic(problem::kUnexpectedToken, here(), wanted, found);
  if (at("\xE2"))
    diagnostic.hint("retype typographic quotes and dashes as plain `\"` and `-`");
  return diagnostic;
}

} // namespace lacewing
