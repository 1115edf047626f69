#pragma once
#include "compiler/syntax/Source.h"

#include <fmt/core.h>

#include <exception>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lacewing {

/// A kind of fault in the user's input. Each layer lists its kinds in a `Problems.h`, and each kind
/// has a test that names its id.
struct Problem {
  std::string_view id;
  std::string_view format;
};

/// The facts of one fault, apart from how they are shown.
struct Diagnostic {
  struct Note {
    std::string text;
    SourceRange range;
  };

  template <class... Facts>
  Diagnostic(const Problem &problem, SourceRange where, const Facts &...facts)
      : id(problem.id), message(fmt::format(fmt::runtime(problem.format), facts...)),
        range(std::move(where)) {}

  Diagnostic &note(std::string text, SourceRange where = {});
  Diagnostic &hint(std::string text);
  [[noreturn]] void raise() const;

  std::string_view id;
  std::string message;
  SourceRange range;
  std::vector<Note> notes;
  std::string advice;
};
using Warnings = std::vector<Diagnostic>;

/// Bad input: the program prints the diagnostic and exits with status 1.
class InputError : public std::exception {
public:
  explicit InputError(Diagnostic cause) : diagnostic(std::move(cause)) {}
  [[nodiscard]] const char *what() const noexcept override { return diagnostic.message.c_str(); }

  Diagnostic diagnostic;
};

/// "file:line:column: <severity>: message [id]", the line with a caret, the notes, then the hint.
[[nodiscard]] std::string render(const Diagnostic &diagnostic, std::string_view severity);

/// The start of a piece of the user's text, short and clean enough to quote in a message.
[[nodiscard]] std::string excerpt(std::string_view text);

/// The candidate that `word` is most likely a misspelling of, if one is close.
[[nodiscard]] std::optional<std::string> closestSpelling(std::string_view word,
                                                         std::span<const std::string> candidates);

} // namespace lacewing
