#include "compiler/report/Html.h"

#include "compiler/syntax/Source.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lacewing::report {

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : validUtf8(text))
    if (c == '<' || c == '>' || c == '&' || c == '"' || c == '\'')
      html += fmt::format("&#{};", static_cast<int>(c));
    else if (static_cast<unsigned char>(c) >= ' ' || c == '\n' || c == '\t')
      html += c;
  return html;
}

std::string prose(std::string_view text) {
  std::string html;
  bool inCode = false;
  for (const char c : escaped(text)) {
    inCode ^= c == '`';
    html += c != '`' ? std::string(1, c) : inCode ? "<code>" : "</code>";
  }
  return inCode ? html + "</code>" : html;
}

std::string paragraph(std::string_view text, std::string_view style) {
  return fmt::format("<p class='{}'>{}</p>\n", style, prose(text));
}

std::string variableName(std::string_view name, std::string_view label) {
  return fmt::format("<b class='name'>{}</b> <span class='label'>{}</span>", escaped(name),
                     escaped(label));
}

std::string key(std::string_view style, std::string_view meaning) {
  return fmt::format("<span><svg width='22' height='10'><path class='{}' d='{}'/></svg>{}</span>",
                     style,
                     style.starts_with("fill")  ? "M1 1h20v8h-20z"
                     : style.starts_with("dot") ? "M11 5h.01"
                                                : "M2 5h18",
                     escaped(meaning));
}

std::string block(std::string_view style, std::string_view contentHtml) {
  return contentHtml.empty() ? "" : fmt::format("<div class='{}'>{}</div>\n", style, contentHtml);
}

std::string withCommas(std::size_t count) {
  return count < 1000 ? std::to_string(count)
                      : fmt::format("{},{:03}", withCommas(count / 1000), count % 1000);
}

std::string brief(double value, double spread) {
  if (std::isnan(value))
    return "-";
  const double size = std::abs(value);
  if (size < 1e-12 * spread)
    return "0";
  const double needed = spread > 0 ? std::log10(size / spread) + 2.5 : 0;
  const double whole = size < 1e7 ? std::log10(size + 0.5) + 1 : 0;
  return fmt::format("{:.{}g}", value,
                     static_cast<int>(std::fmin(std::fmax(std::fmax(needed, whole), 3), 15)));
}

} // namespace lacewing::report
