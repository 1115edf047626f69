#pragma once
#include <string>
#include <string_view>

/// Small pieces of a page. An argument whose name ends in `Html` is markup; any other is text.
namespace lacewing::report {

/// Safe in an element or in a quoted attribute.
[[nodiscard]] std::string escaped(std::string_view text);
/// The same, with what is between backticks as code.
[[nodiscard]] std::string prose(std::string_view text);
/// A paragraph of prose.
[[nodiscard]] std::string paragraph(std::string_view text, std::string_view style = "hint");
/// A variable, and the texts that its indices stand for.
[[nodiscard]] std::string variableName(std::string_view name, std::string_view label);
/// A sample of a style of line, and what it stands for.
[[nodiscard]] std::string key(std::string_view style, std::string_view meaning);
/// A `div`, unless there is nothing to put in it.
[[nodiscard]] std::string block(std::string_view style, std::string_view contentHtml);

/// "12,345"
[[nodiscard]] std::string withCommas(std::size_t count);
/// About three significant digits, or more if they are needed to resolve a tenth of `spread`.
[[nodiscard]] std::string brief(double value, double spread = 0);

} // namespace lacewing::report
