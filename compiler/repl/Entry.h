#pragma once
#include "compiler/syntax/Source.h"

#include <vector>

namespace lacewing {

/// One thing that was typed at the prompt, of a line or several.
struct Entry {
  enum class Kind { Nothing, Command, Jags, Model, Definitions, Statements, Expressions };

  explicit Entry(std::string text);

  /// Its brackets are open, or it ends in an operator.
  [[nodiscard]] bool needsMore() const;
  /// The arguments as words, which may be in double quotes. `~/` stands for the home folder.
  [[nodiscard]] std::vector<std::string> words() const;

  Source source;
  Kind kind = Kind::Nothing;
  /// For a command.
  std::string command;
  /// Without comments at its ends: the arguments of a command, and the whole of anything else.
  SourceRange rest;

private:
  [[nodiscard]] Kind classify();

  std::string plain;
};

} // namespace lacewing
