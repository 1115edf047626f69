#pragma once
#include "compiler/syntax/Diagnostic.h"

namespace lacewing {

/// The rendered error that `action` raises, or "accepted".
template <class Action>
std::string refusalOf(const Action &action) {
  try {
    static_cast<void>(action());
  } catch (const InputError &error) {
    return render(error.diagnostic, "error");
  }
  return "accepted";
}

inline std::string firstLine(const std::string &text) { return text.substr(0, text.find('\n')); }

inline std::string repeated(std::string_view piece, int times) {
  std::string text;
  for (int count = 0; count < times; ++count)
    text += piece;
  return text;
}

} // namespace lacewing
