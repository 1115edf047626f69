#pragma once
#include "compiler/syntax/Diagnostic.h"

namespace lacewing::script {

/// A place in a script. It rests after blanks and comments, but never passes the end of a command
/// unasked. Any member may throw InputError.
class Cursor {
public:
  struct Token {
    std::string text;
    SourceRange range;
    bool quoted = false;
  };

  explicit Cursor(Source script);

  /// Moves to the start of a command. Returns false if none is left.
  bool findCommand();
  [[nodiscard]] bool atCommandEnd() const;
  [[nodiscard]] bool atAnyOf(std::string_view symbols) const;
  [[nodiscard]] bool at(std::string_view symbol) const { return rest().starts_with(symbol); }

  bool take(char symbol);
  void expect(char symbol);
  /// These are empty if there is none.
  Token takeWord();
  /// Quoted text, or what comes before the next comma or blank outside square brackets. In
  /// parentheses, blanks do not end it.
  Token takeValue(bool inParentheses);
  /// As it was typed, less any quotes around the whole.
  Token takeRestOfLine();

  [[noreturn]] void refuse(std::string_view wanted) const;

  [[nodiscard]] std::size_t offset() const { return position; }
  /// From `begin` to the end of the last token.
  [[nodiscard]] SourceRange since(std::size_t begin) const { return {source, begin, lastEnd}; }

private:
  [[nodiscard]] std::string_view rest() const {
    return std::string_view(source->text).substr(position);
  }
  [[nodiscard]] std::string_view restOfLine() const;
  std::optional<Token> takeQuoted();
  Token takeBytes(std::size_t count);
  void skipBlanks();

  Source source;
  std::size_t position = 0;
  std::size_t lastEnd = 0;
};

/// Throws InputError, which says that `wanted` should be in the place of `found`.
[[noreturn]] void refuseToken(const Cursor::Token &found, std::string_view wanted);

} // namespace lacewing::script
