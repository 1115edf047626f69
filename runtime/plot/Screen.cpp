#include "runtime/plot/Screen.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

namespace lacewing::runtime {
namespace {

/// The characters of UTF-8 text. Controls and stray bytes become question marks.
std::vector<std::string_view> glyphsOf(std::string_view text) {
  std::vector<std::string_view> glyphs;
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(text[at]); };
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    const int ones = std::countl_one(byte(begin));
    end = begin + 1;
    while (ones > 1 && end < text.size() && std::countl_one(byte(end)) == 1)
      ++end;
    const bool printable = ones == 0 ? byte(begin) >= ' ' && byte(begin) != 0x7f
                                     : ones > 1 && ones < 5 && end == begin + ones &&
                                           (byte(begin) > 0xc2 || byte(begin + 1) >= 0xa0);
    glyphs.push_back(printable ? text.substr(begin, end - begin) : "?");
  }
  return glyphs;
}

/// fmt knows which characters take two columns, and does not pad those.
int columnsOf(std::string_view glyph) {
  return glyph.size() > 1 && fmt::formatted_size("{:2}", glyph) == glyph.size() ? 2 : 1;
}

std::string brailleFor(unsigned dots) {
  constexpr std::array kBits{0x01, 0x08, 0x02, 0x10, 0x04, 0x20, 0x40, 0x80};
  int code = 0;
  for (std::size_t dot = 0; dot < kBits.size(); ++dot)
    code |= (dots >> dot & 1) != 0 ? kBits[dot] : 0;
  return {'\xe2', static_cast<char>(0xa0 | code >> 6), static_cast<char>(0x80 | (code & 0x3f))};
}

std::string asciiFor(unsigned dots) {
  if (std::popcount(dots) > 5)
    return "#";
  if ((dots & 0x03) != 0 && (dots & 0xc0) != 0)
    return "|";
  if ((dots & 0xc3) == 0)
    return "-";
  return (dots & 0xf0) == 0 ? "'" : (dots & 0x0f) == 0 ? "." : ":";
}

std::string escapeFor(Ink ink) {
  // Of the 256 colours, these show on both dark and light backgrounds.
  constexpr std::array kChains{33, 208, 35, 170, 178, 37, 167, 99};
  if (ink >= 0)
    return fmt::format("\x1b[0;38;5;{}m", kChains[ink % kChains.size()]);
  return ink == kFaintInk ? "\x1b[0;38;5;244m" : ink == kBoldInk ? "\x1b[0;1m" : "\x1b[0m";
}

/// A fixed shuffle of the inks for each place.
std::uint32_t precedence(int column, int row, Ink ink) {
  std::uint32_t hash = (column * 7919U + row) * 104729U + ink;
  for (int round = 0; round < 3; ++round)
    hash = (hash ^ hash >> 15) * 2654435761U;
  return ink < 0 ? 0 : hash;
}

} // namespace

Screen::Screen(const Window &window, int rows)
    : window_(window), rows_(rows, std::vector<Cell>(std::max(window.columns, 0))) {}

int Screen::widthOf(std::string_view text) {
  int width = 0;
  for (const std::string_view glyph : glyphsOf(text))
    width += columnsOf(glyph);
  return width;
}

Screen::Cell *Screen::cellAt(int column, int row) {
  const bool inside =
      column >= 0 && column < window_.columns && row >= 0 && row < std::ssize(rows_);
  return inside ? &rows_[row][column] : nullptr;
}

int Screen::write(int column, int row, std::string_view text, Ink ink, int most) {
  const auto put = [&](std::string_view glyph) {
    if (Cell *cell = cellAt(column++, row))
      *cell = {std::string(glyph), 0, ink};
  };
  const int end = std::min(column + most, window_.columns);
  const bool cut = column + widthOf(text) > end;
  for (const std::string_view glyph : glyphsOf(text)) {
    if (cut && column + columnsOf(glyph) >= end)
      break;
    put(window_.unicode || glyph.size() == 1 ? glyph : "?");
    if (columnsOf(glyph) == 2)
      put(either("", "?"));
  }
  if (cut && column < end)
    put(either("…", "~"));
  return column;
}

void Screen::dot(int x, int y, Ink ink) {
  const int column = x / kDotsAcross;
  const int row = y / kDotsDown;
  Cell *cell = x < 0 || y < 0 ? nullptr : cellAt(column, row);
  if (cell == nullptr)
    return;
  if (cell->dots == 0 || precedence(column, row, ink) >= precedence(column, row, cell->ink))
    cell->ink = ink;
  cell->dots |= 1U << (y % kDotsDown * kDotsAcross + x % kDotsAcross);
}

std::string Screen::text() const {
  const auto isBlank = [](const Cell &cell) { return cell.dots == 0 && cell.glyph == " "; };
  std::string text;
  for (const std::vector<Cell> &row : rows_) {
    Ink ink = kPlainInk;
    const auto end = std::find_if_not(row.rbegin(), row.rend(), isBlank).base();
    for (auto cell = row.begin(); cell != end; ++cell) {
      if (window_.colour && !isBlank(*cell) && cell->ink != ink) {
        ink = cell->ink;
        text += escapeFor(ink);
      }
      text += cell->dots == 0   ? cell->glyph
              : window_.unicode ? brailleFor(cell->dots)
                                : asciiFor(cell->dots);
    }
    text += ink == kPlainInk ? "\n" : escapeFor(kPlainInk) + "\n";
  }
  while (text.ends_with("\n\n"))
    text.pop_back();
  return text;
}

} // namespace lacewing::runtime
