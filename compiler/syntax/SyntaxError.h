#pragma once
#include "compiler/syntax/ByteStream.h"
#include "compiler/syntax/Diagnostic.h"

#include <BugsParser.h>

namespace lacewing {

/// Says in a modeller's terms why `parser` could not take `offender`.
///
/// ANTLR knows only the set of tokens that would have fitted. This looks for a likely cause (a
/// bracket left open, a missing comma, a character from a word processor) and falls back on what
/// the rule being parsed needs next.
[[nodiscard]] Diagnostic explainSyntaxError(grammar::BugsParser &parser, const ByteStream &bytes,
                                            const antlr4::Token *offender);

} // namespace lacewing
