#pragma once
#include "compiler/syntax/Ast.h"

namespace lacewing {

/// Throws InputError at the first syntax error.
[[nodiscard]] ast::File parseModel(const Source &source);

/// Parses the definitions that fill `range`, which may be a small part of its file.
[[nodiscard]] std::vector<ast::Definition> parseDefinitions(const SourceRange &range);

} // namespace lacewing
