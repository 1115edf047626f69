#include "runtime/plot/Frame.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace lacewing::runtime {
namespace {

/// Labels get at least this much room, so that most axes line up with those above them.
constexpr int kLabelColumns = 5;

int widestLabel(const std::vector<Tick> &ticks) {
  std::size_t widest = 0;
  for (const Tick &tick : ticks)
    widest = std::max(widest, tick.label.size());
  return static_cast<int>(widest);
}

/// Which of `count` equal parts holds `share`.
int partAt(double share, int count) {
  return static_cast<int>(std::fmax(0, std::fmin(share * count, count - 1)));
}

} // namespace

Frame::Frame(Screen &screen, Box box, Ruler x, Ruler y)
    : screen_(screen), area_{box.left, box.top, box.columns, box.rows - kAxisRows}, x_(x.extent),
      y_(y.extent) {
  if (y.labelled)
    drawVerticalAxis(y.whole);
  area_.columns = std::max(area_.columns, 1);
  drawHorizontalAxis(x);
}

void Frame::drawVerticalAxis(bool whole) {
  const std::vector<Tick> ticks = roundTicks(y_, std::min(area_.rows / 2 + 1, 6), whole);
  const int axis = area_.left + std::max(widestLabel(ticks), kLabelColumns) + 1;
  area_.columns -= axis + 1 - area_.left;
  area_.left = axis + 1;
  for (int row = area_.top; row < area_.top + area_.rows; ++row)
    screen_.write(axis, row, screen_.either("│", "|"), kFaintInk);
  screen_.write(axis, area_.top + area_.rows, screen_.either("└", "+"), kFaintInk);
  int taken = -1;
  for (const Tick &tick : ticks) {
    const int row = dotDown(tick.value) / Screen::kDotsDown;
    if (row == taken)
      continue;
    screen_.write(axis - 1 - Screen::widthOf(tick.label), row, tick.label, kFaintInk);
    screen_.write(axis, row, screen_.either("┤", "+"), kFaintInk);
    taken = row;
  }
}

void Frame::drawHorizontalAxis(const Ruler &ruler) {
  const int row = area_.top + area_.rows;
  const int end = area_.left + area_.columns;
  for (int column = area_.left; column < end; ++column)
    screen_.write(column, row, screen_.either("─", "-"), kFaintInk);
  if (!ruler.labelled)
    return;
  const int room = std::max(widestLabel(roundTicks(x_, area_.columns / 6, ruler.whole)) + 3, 8);
  int free = area_.left - 1;
  for (const Tick &tick : roundTicks(x_, std::min(area_.columns / room + 1, 11), ruler.whole)) {
    const int width = Screen::widthOf(tick.label);
    const int column = columnOf(tick.value);
    const int start = std::min(std::max(column - width / 2, area_.left), end - width);
    if (start < free)
      continue;
    screen_.write(column, row, screen_.either("┬", "+"), kFaintInk);
    free = screen_.write(start, row + 1, tick.label, kFaintInk) + 1;
  }
}

int Frame::dotAcross(double x) const {
  return area_.left * Screen::kDotsAcross +
         partAt(x_.shareOf(x), area_.columns * Screen::kDotsAcross);
}

int Frame::dotDown(double y) const {
  return (area_.top + area_.rows) * Screen::kDotsDown - 1 -
         partAt(y_.shareOf(y), area_.rows * Screen::kDotsDown);
}

int Frame::columnOf(double x) const { return dotAcross(x) / Screen::kDotsAcross; }

void Frame::point(double x, double y, Ink ink) {
  if (x_.holds(x) && y_.holds(y))
    screen_.dot(dotAcross(x), dotDown(y), ink);
}

void Frame::line(double x0, double y0, double x1, double y1, Ink ink) {
  const int left = dotAcross(x0);
  const int top = dotDown(y0);
  const double across = dotAcross(x1) - left;
  const double down = dotDown(y1) - top;
  const double steps = std::max({std::abs(across), std::abs(down), 1.0});
  for (int step = 0; step <= steps; ++step)
    screen_.dot(left + std::lround(across * step / steps), top + std::lround(down * step / steps),
                ink);
}

void Frame::bar(int column, double y, Ink ink) {
  constexpr std::array kBlocks{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr std::array kAscii{"_", "_", ".", ".", ":", ":", "#", "#"};
  if (!(y > y_.low) || column >= area_.left + area_.columns)
    return;
  long eighths = std::max(std::lround(std::min(y_.shareOf(y), 1.0) * area_.rows * 8), 1L);
  for (int row = area_.top + area_.rows - 1; eighths > 0; --row, eighths -= 8) {
    const long level = std::min(eighths, 8L) - 1;
    screen_.write(column, row, screen_.either(kBlocks[level], kAscii[level]), ink);
  }
}

} // namespace lacewing::runtime
