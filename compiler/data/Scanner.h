#pragma once
#include "compiler/data/Numbers.h"
#include "compiler/syntax/Diagnostic.h"

namespace lacewing {

/// Letters, digits, `.`, `_` and anything beyond ASCII.
[[nodiscard]] bool isNameCharacter(char character);

/// A cursor over a file in R's or WinBUGS's notation. It always rests on a token, never on white
/// space or a comment. A `take` that finds nothing leaves it where it was.
class Scanner {
public:
  explicit Scanner(Source file);

  [[nodiscard]] bool atEnd() const { return position == text.size(); }
  [[nodiscard]] bool at(std::string_view symbol) const { return rest().starts_with(symbol); }
  [[nodiscard]] bool atDigit() const { return isDigit(text[position]); }
  [[nodiscard]] bool atQuote() const { return at("\"") || at("'") || at("`"); }
  /// Whether a line ends between the last token and this one.
  [[nodiscard]] bool atLineStart() const;

  bool take(char symbol) {
    // A std::string ends in a null character, which no symbol equals.
    if (text[position] != symbol)
      return false;
    advance(1);
    return true;
  }
  /// Takes `<-` or `=`.
  bool takeAssignment();
  /// Takes `function(`.
  bool takeCall(std::string_view function);
  bool takeWord(std::string_view word);
  /// Takes a number, `NA`, `Inf`, `TRUE` or the like.
  bool takeValue(double &value);
  /// Takes a bare or quoted name, or a string.
  std::optional<std::string> takeName();
  /// Takes `name =`, and returns the name.
  std::optional<std::string> takeLabel();
  /// Skips to the comma or parenthesis that ends the current argument.
  void skipArgument();

  void expect(char symbol);
  /// Takes the comma before another item and returns true, or else the `)` that closes the call
  /// which began at `opening`.
  bool takeSeparator(std::size_t opening) {
    if (take(','))
      return true;
    close(opening);
    return false;
  }
  void close(std::size_t opening);
  /// An error which says that `wanted` should be here.
  [[nodiscard]] Diagnostic expected(std::string_view wanted) const;

  [[nodiscard]] std::size_t offset() const { return position; }
  /// From `begin` to the end of the last token.
  [[nodiscard]] SourceRange since(std::size_t begin) const { return {source, begin, lastEnd}; }
  /// The token at the cursor, or the place after the last one at the end of the file.
  [[nodiscard]] SourceRange here() const;

private:
  struct Mark {
    std::size_t position;
    std::size_t lastEnd;
  };

  [[nodiscard]] std::string_view rest() const { return std::string_view(text).substr(position); }
  [[nodiscard]] std::size_t wordLength(std::size_t from) const;
  std::string takeQuoted();
  void advance(std::size_t length);
  /// Returns to an earlier token.
  void rewind(Mark mark);

  Source source;
  const std::string &text;
  std::size_t position = 0;
  std::size_t lastEnd = 0;
};

} // namespace lacewing
