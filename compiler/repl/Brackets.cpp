#include "compiler/repl/Brackets.h"

#include <algorithm>
#include <numeric>

namespace lacewing {
namespace {

int depthChange(char c) {
  if (c == '(' || c == '[' || c == '{')
    return 1;
  return c == ')' || c == ']' || c == '}' ? -1 : 0;
}

} // namespace

std::string withoutComments(std::string_view text) {
  std::string plain(text);
  for (std::size_t at = 0; at < text.size(); ++at) {
    std::size_t end = at;
    if (text[at] == '"')
      at = std::min(text.find_first_of("\"\n", at + 1), text.size());
    else if (text[at] == '#')
      end = std::min(text.find_first_of("\r\n", at), text.size());
    else if (text.substr(at).starts_with("/*"))
      end = std::min(text.find("*/", at + 2), text.size() - 2) + 2;
    if (end > at) {
      plain.replace(at, end - at, end - at, ' ');
      at = end - 1;
    }
  }
  return plain;
}

int openBrackets(std::string_view text) {
  return std::transform_reduce(text.begin(), text.end(), 0, std::plus(), depthChange);
}

std::size_t closingBracket(std::string_view text, std::size_t from) {
  for (int depth = 1; from < text.size(); ++from) {
    depth += depthChange(text[from]);
    if (depth == 0)
      break;
  }
  return from;
}

} // namespace lacewing
