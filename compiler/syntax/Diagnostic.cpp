#include "compiler/syntax/Diagnostic.h"

#include <algorithm>

namespace lacewing {
namespace {

/// A data file may be one line of many megabytes, so a long line is cut to a window.
constexpr std::size_t kWindowBytes = 120;
constexpr std::size_t kExcerptBytes = 40;

std::size_t startOfCharacter(std::string_view text, std::size_t at) {
  while (at > 0 && at < text.size() && isUtf8Continuation(text[at]))
    --at;
  return at;
}

/// Tabs and other control characters become one space each, which keeps a caret in line.
std::string printable(std::string_view text) {
  std::string shown = validUtf8(text);
  std::ranges::replace_if(
      shown, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  return shown;
}

std::string lineWithCaret(const SourceRange &range) {
  if (!range.file)
    return {};
  const SourceRange line = range.enclosingLine();
  const std::string_view text = line.text();
  const std::size_t caret = range.begin - line.begin;
  const bool cutStart = text.size() > kWindowBytes && caret > kWindowBytes / 2;
  const std::size_t from = cutStart ? startOfCharacter(text, caret - kWindowBytes / 2) : 0;
  const std::size_t to =
      std::max(caret, startOfCharacter(text, std::min(text.size(), from + kWindowBytes)));
  const std::size_t markEnd = std::clamp(range.end - line.begin, caret, to);

  const std::string before = (cutStart ? "..." : "") + printable(text.substr(from, caret - from));
  const std::string marked = printable(text.substr(caret, markEnd - caret));
  const std::string after =
      printable(text.substr(markEnd, to - markEnd)) + (to < text.size() ? "..." : "");
  const std::string number = std::to_string(range.line());
  return fmt::format("  {} | {}{}{}\n  {:{}} | {}{:~<{}}\n", number, before, marked, after, "",
                     number.size(), std::string(characterCount(before), ' '), '^',
                     std::max<std::size_t>(characterCount(marked), 1));
}

/// Names from a file go into messages, so those too are kept from acting on a terminal.
std::string entry(const SourceRange &range, std::string_view severity, std::string_view text) {
  return fmt::format("{}{}{}: {}\n{}", printable(range.place()), range.file ? ": " : "", severity,
                     printable(text), lineWithCaret(range));
}

} // namespace

Diagnostic &Diagnostic::note(std::string text, SourceRange where) {
  notes.push_back({std::move(text), std::move(where)});
  return *this;
}

Diagnostic &Diagnostic::hint(std::string text) {
  advice = std::move(text);
  return *this;
}

void Diagnostic::raise() const { throw InputError(*this); }

std::string render(const Diagnostic &diagnostic, std::string_view severity) {
  std::string text =
      entry(diagnostic.range, severity, fmt::format("{} [{}]", diagnostic.message, diagnostic.id));
  for (const Diagnostic::Note &note : diagnostic.notes)
    text += entry(note.range, "note", note.text);
  if (!diagnostic.advice.empty())
    text += entry({}, "hint", diagnostic.advice);
  return text;
}

std::string excerpt(std::string_view text) {
  if (text.size() <= kExcerptBytes)
    return printable(text);
  return printable(text.substr(0, startOfCharacter(text, kExcerptBytes))) + "...";
}

} // namespace lacewing
