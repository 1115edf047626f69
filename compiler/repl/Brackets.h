#pragma once
#include <string>

namespace lacewing {

/// The text with spaces in place of its comments, so that offsets are kept.
[[nodiscard]] std::string withoutComments(std::string_view text);

/// In text without comments: how many more brackets of any kind are opened than closed.
[[nodiscard]] int openBrackets(std::string_view text);
/// The offset of the bracket that closes the one which is open at `from`, or the size of the text.
[[nodiscard]] std::size_t closingBracket(std::string_view text, std::size_t from);

} // namespace lacewing
