#pragma once
#include "runtime/plot/Window.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lacewing::runtime {

/// A chain's number from 0, or one of these.
using Ink = int;
constexpr Ink kPlainInk = -1;
constexpr Ink kFaintInk = -2;
constexpr Ink kBoldInk = -3;

/// A grid of characters, each of which can instead hold two by four dots. What falls outside it is
/// dropped, and control characters in text are replaced.
class Screen {
public:
  static constexpr int kDotsAcross = 2;
  static constexpr int kDotsDown = 4;

  /// It is as wide as the window.
  Screen(const Window &window, int rows);

  [[nodiscard]] const Window &window() const { return window_; }
  [[nodiscard]] std::string_view either(std::string_view unicode, std::string_view ascii) const {
    return window_.unicode ? unicode : ascii;
  }
  [[nodiscard]] static int widthOf(std::string_view text);

  /// Text wider than `most` is cut short and marked. Returns the column after it.
  int write(int column, int row, std::string_view text, Ink ink, int most = 1 << 20);
  /// Dots count from the top left. Inks that meet in a character have an equal chance to colour it.
  void dot(int x, int y, Ink ink);
  /// Lines that end in a newline, without blank ones at the end.
  [[nodiscard]] std::string text() const;

private:
  struct Cell {
    /// Empty for the second half of a wide character.
    std::string glyph = " ";
    /// Bit 2 * y + x.
    std::uint8_t dots = 0;
    Ink ink = kPlainInk;
  };
  [[nodiscard]] Cell *cellAt(int column, int row);

  Window window_;
  std::vector<std::vector<Cell>> rows_;
};

} // namespace lacewing::runtime
