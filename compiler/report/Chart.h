#pragma once
#include "runtime/plot/Axis.h"

#include <span>
#include <string_view>

namespace lacewing::report {

using runtime::Extent;

struct Point {
  double x;
  double y;
};

struct Scale {
  Extent extent;
  std::vector<runtime::Tick> ticks;

  [[nodiscard]] static Scale marked(Extent extent, bool whole = false) {
    return {extent, runtime::roundTicks(extent, 5, whole)};
  }
};

/// An SVG plot that stretches to its box while its text and strokes keep their size.
class Chart {
public:
  Chart(Scale across, Scale up) : x(std::move(across)), y(std::move(up)) {}

  /// The marks that follow have these classes of the style sheet.
  Chart &pen(std::string_view style);
  Chart &line(std::span<const Point> points);
  /// The region between a line and zero.
  Chart &area(std::span<const Point> points);
  Chart &segment(Point from, Point to);
  Chart &box(Point corner, Point opposite);
  Chart &dot(Point point);

  /// A figure under a title, with `noteHtml` below it. `rows` fixes the height in lines of text.
  [[nodiscard]] std::string figure(std::string_view titleHtml, std::string_view noteHtml = "",
                                   int rows = 0) const;

private:
  void step(char command, Point point);

  Scale x;
  Scale y;
  struct Path {
    std::string style;
    std::string steps;
  };
  std::vector<Path> paths;
};

} // namespace lacewing::report
