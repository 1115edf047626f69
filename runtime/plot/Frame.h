#pragma once
#include "runtime/plot/Axis.h"
#include "runtime/plot/Screen.h"

namespace lacewing::runtime {

/// A rectangle of characters.
struct Box {
  int left;
  int top;
  int columns;
  int rows;
};

struct Ruler {
  Extent extent;
  bool whole = false;
  bool labelled = true;
};

/// A pair of axes on a screen, and marks between them at the coordinates of the data.
class Frame {
public:
  /// The rows of a box that the horizontal axis takes.
  static constexpr int kAxisRows = 2;

  /// Draws the axes. Without labels, there is no vertical one.
  Frame(Screen &screen, Box box, Ruler x, Ruler y);

  /// Where the marks go.
  [[nodiscard]] const Box &area() const { return area_; }
  /// Of the screen, kept inside the area.
  [[nodiscard]] int columnOf(double x) const;

  /// Points outside the axes are dropped, and the ends of lines are moved inside.
  void point(double x, double y, Ink ink);
  void line(double x0, double y0, double x1, double y1, Ink ink);
  /// Fills a column of the screen from the bottom up to `y`.
  void bar(int column, double y, Ink ink);

private:
  [[nodiscard]] int dotAcross(double x) const;
  [[nodiscard]] int dotDown(double y) const;
  void drawVerticalAxis(bool whole);
  void drawHorizontalAxis(const Ruler &ruler);

  Screen &screen_;
  Box area_;
  Extent x_;
  Extent y_;
};

} // namespace lacewing::runtime
