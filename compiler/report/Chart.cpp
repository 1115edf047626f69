#include "compiler/report/Chart.h"

#include "compiler/report/Html.h"
#include "compiler/syntax/Source.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lacewing::report {
namespace {

/// The side of the square in which marks are drawn.
constexpr double kSide = 2000;
constexpr std::size_t kLongestTick = 24;

long unitsAt(double share) { return std::lround(kSide * std::fmax(-9, std::fmin(share, 10))); }

std::string shortened(std::string text) {
  if (characterCount(text) <= kLongestTick)
    return text;
  std::size_t end = 0;
  for (std::size_t kept = 1; kept < kLongestTick; kept += isUtf8Continuation(text[end]) ? 0 : 1)
    ++end;
  return text.substr(0, end) + "…";
}

} // namespace

Chart &Chart::pen(std::string_view style) {
  paths.push_back({std::string(style), ""});
  return *this;
}

void Chart::step(char command, Point point) {
  paths.back().steps += fmt::format("{}{} {}", command, unitsAt(x.extent.shareOf(point.x)),
                                    unitsAt(1 - y.extent.shareOf(point.y)));
}

Chart &Chart::line(std::span<const Point> points) {
  for (const Point &point : points)
    step(&point == points.data() ? 'M' : 'L', point);
  return *this;
}

Chart &Chart::area(std::span<const Point> points) {
  if (points.empty())
    return *this;
  step('M', {points.front().x, 0});
  for (const Point &point : points)
    step('L', point);
  step('L', {points.back().x, 0});
  return *this;
}

Chart &Chart::segment(Point from, Point to) {
  step('M', from);
  step('L', to);
  return *this;
}

Chart &Chart::box(Point corner, Point opposite) {
  segment(corner, {corner.x, opposite.y});
  step('L', opposite);
  step('L', {opposite.x, corner.y});
  return *this;
}

Chart &Chart::dot(Point point) {
  if (x.extent.holds(point.x) && y.extent.holds(point.y)) {
    step('M', point);
    paths.back().steps += "h.1";
  }
  return *this;
}

std::string Chart::figure(std::string_view titleHtml, std::string_view noteHtml, int rows) const {
  std::string svg;
  std::size_t widest = 0;
  for (const auto &[value, label] : y.ticks) {
    widest = std::max(widest, characterCount(shortened(label)));
    svg += fmt::format("<line class='grid' x2='100%' y1='{0:.2f}%' y2='{0:.2f}%'/>"
                       "<text class='up' x='-6' y='{0:.2f}%'>{1}</text>",
                       100 * (1 - y.extent.shareOf(value)), escaped(shortened(label)));
  }
  // Long labels would run into each other in a narrow figure.
  const bool crowded = x.ticks.size() > 2 && x.ticks.size() * (x.ticks[1].label.size() + 1) > 26;
  for (std::size_t k = 0; k < x.ticks.size(); k += crowded ? 2 : 1)
    svg += fmt::format("<line class='grid' y2='100%' x1='{0:.2f}%' x2='{0:.2f}%'/>"
                       "<text class='across' x='{0:.2f}%' y='100%' dy='14'>{1}</text>",
                       100 * x.extent.shareOf(x.ticks[k].value), escaped(x.ticks[k].label));
  svg += fmt::format("<line class='axis' x2='100%' y1='100%' y2='100%'/>"
                     "<svg viewBox='0 0 {0} {0}' preserveAspectRatio='none'>",
                     kSide);
  for (const auto &[style, steps] : paths)
    svg += fmt::format("<path class='{}' d='{}'/>", style, steps);
  return fmt::format("<figure><figcaption>{}</figcaption><div class='plot' style='--labels:{}{}'>"
                     "<svg role='img' aria-label='plot'>{}</svg></svg></div>{}</figure>\n",
                     titleHtml, widest, rows > 0 ? fmt::format(";--height:{}px", 20 * rows) : "",
                     svg, block("note", noteHtml));
}

} // namespace lacewing::report
