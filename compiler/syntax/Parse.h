#pragma once
#include "compiler/syntax/Ast.h"

namespace lacewing {

/// How deep blocks, loops, brackets, signs and powers may nest.
inline constexpr int kMaxNesting = 200;
/// How many operators may be applied one after another. With kMaxNesting this bounds the height of
/// the tree, so later passes may recurse on it.
inline constexpr int kMaxOperatorChain = 2000;

/// Throws InputError at the first syntax error.
///
/// With `ignoreTrailingText`, text around the model's braces is skipped, as WinBUGS does, unless it
/// is a definition or a data block.
[[nodiscard]] ast::File parseModel(const Source &source, bool ignoreTrailingText = false);

/// Parses the definitions that fill `range`, which may be a small part of its file.
[[nodiscard]] std::vector<ast::Definition> parseDefinitions(const SourceRange &range);

[[nodiscard]] std::vector<ast::Statement> parseStatements(const SourceRange &range);
/// One or more, with commas between them.
[[nodiscard]] std::vector<ast::Expr> parseExpressions(const SourceRange &range);

} // namespace lacewing
