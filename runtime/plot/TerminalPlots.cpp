#include "runtime/plot/TerminalPlots.h"

#include "runtime/plot/Frame.h"
#include "runtime/plot/Mixing.h"
#include "runtime/plot/Sample.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lacewing::runtime {
namespace {

/// For the caption and the prompt.
constexpr int kSpareRows = 2;
constexpr int kFewestPanelRows = 7;
constexpr int kMostPanelRows = 16;
constexpr int kFewestPanelColumns = 36;
constexpr int kGutter = 2;

/// Equal panels, in reading order.
struct PanelGrid {
  int across;
  int down;
  int columns;
  int rows;

  PanelGrid(const Window &window, int across, int down, int mostRows)
      : across(across), down(down),
        columns(std::min((window.columns + kGutter) / across - kGutter, 120)),
        rows(std::clamp((window.rows - kSpareRows) / down, kFewestPanelRows, mostRows)) {}

  [[nodiscard]] Box box(int column, int row) const {
    return {column * (columns + kGutter), row * rows, columns, rows};
  }
};

int panelsDown(const Window &window) {
  return std::max((window.rows - kSpareRows) / kFewestPanelRows, 1);
}

/// The place of one series, under its name.
class SeriesPanel {
public:
  SeriesPanel(Screen &screen, Box box, std::string_view name)
      : screen(screen), box_(box),
        next_(screen.write(box.left, box.top, name, kBoldInk, box.columns)) {}

  void note(std::string_view text) {
    next_ =
        screen.write(next_ + 2, box_.top, text, kFaintInk, box_.left + box_.columns - next_ - 2);
  }
  void noteUnseen(const Sample &sample, Extent view) {
    if (const std::size_t beyond = sample.sorted().size() - sample.countIn(view);
        beyond > sample.sorted().size() / 200)
      note(fmt::format("{} off the scale", beyond));
  }
  [[nodiscard]] Frame frame(Ruler x, Ruler y) {
    return {screen, {box_.left, box_.top + 1, box_.columns, box_.rows - 1}, x, y};
  }
  [[nodiscard]] int columns() const { return box_.columns; }

  Screen &screen;

private:
  Box box_;
  int next_;
};

/// What the reader must not miss comes first, in case the line is cut.
void writeCaption(Screen &screen, int row, std::size_t shown, std::span<const Series> series,
                  std::string_view caption, bool withChains) {
  int column = 0;
  if (shown < series.size())
    column = screen.write(0, row, fmt::format("first {} of {}; ", shown, series.size()), kPlainInk);
  column = screen.write(column, row, caption, kFaintInk);
  const std::size_t chains = series[0].chains.size();
  if (!withChains || !screen.window().colour || chains < 2)
    return;
  column = screen.write(column, row, "; chains", kFaintInk);
  for (std::size_t chain = 0; chain < chains; ++chain)
    column = screen.write(column, row, fmt::format(" {}", chain + 1), static_cast<Ink>(chain));
}

std::string sentence(std::string_view text, const Window &window) {
  Screen screen(window, 1);
  screen.write(0, 0, text, kPlainInk);
  return screen.text();
}

struct PlotKind {
  void (*draw)(SeriesPanel &, const Series &, const Sample &);
  std::string_view caption;
  /// Whether panels share the width only when they must.
  bool wide;
  bool coloursChains;
};

std::string plotEach(std::span<const Series> series, const Window &window, const PlotKind &kind) {
  if (series.empty())
    return sentence("nothing to plot", window);
  const int mostAcross = std::max((window.columns + kGutter) / (kFewestPanelColumns + kGutter), 1);
  const int shown = std::min<std::ptrdiff_t>(std::ssize(series), mostAcross * panelsDown(window));
  const auto partsOf = [&](int size) { return (shown + size - 1) / size; };
  const int down = partsOf(kind.wide ? partsOf(panelsDown(window)) : mostAcross);
  const PanelGrid grid(window, partsOf(down), down, shown == 1 ? kMostPanelRows : 12);
  Screen screen(window, grid.down * grid.rows + 1);
  for (int i = 0; i < shown; ++i) {
    SeriesPanel panel(screen, grid.box(i % grid.across, i / grid.across), series[i].name);
    const Sample sample(series[i].chains);
    if (sample.empty()) {
      panel.note("no finite draws");
      continue;
    }
    if (sample.undrawable() > 0)
      panel.note(fmt::format("{} not finite", sample.undrawable()));
    if (sample.range().width() == 0)
      panel.note(fmt::format("always {:.6g}", sample.range().low));
    kind.draw(panel, series[i], sample);
  }
  writeCaption(screen, grid.down * grid.rows, shown, series, kind.caption, kind.coloursChains);
  return screen.text();
}

/// Draws a chain from one end of `place` to the other, in `dots` steps at most.
void drawChain(Frame &frame, std::span<const double> chain, Extent place, int dots, Ink ink) {
  const std::vector<std::optional<Extent>> runs = envelopeOf(chain, std::max(dots, 1));
  const auto x = [&](std::size_t run) { return place.at((run + 0.5) / runs.size()); };
  for (std::size_t run = 0; run < runs.size(); ++run) {
    if (!runs[run])
      continue;
    frame.line(x(run), runs[run]->low, x(run), runs[run]->high, ink);
    if (run == 0 || !runs[run - 1])
      continue;
    const double from = std::clamp(runs[run]->low, runs[run - 1]->low, runs[run - 1]->high);
    frame.line(x(run - 1), from, x(run), std::clamp(from, runs[run]->low, runs[run]->high), ink);
  }
}

/// Divides the area of a frame among the chains, with a gap between them, and names each part.
std::vector<Box> lanesOf(Screen &screen, const Frame &frame, std::size_t chains) {
  const Box &area = frame.area();
  const int pitch = std::max((area.columns + 1) / static_cast<int>(chains), 2);
  std::vector<Box> lanes;
  for (int left = 0; lanes.size() < chains && left + pitch - 1 <= area.columns; left += pitch) {
    lanes.push_back({area.left + left, area.top, pitch - 1, area.rows});
    const std::string name = fmt::format("{}{}", pitch > 8 ? "chain " : "", lanes.size());
    screen.write(area.left + left + (pitch - 1 - Screen::widthOf(name)) / 2,
                 area.top + area.rows + 1, name, kFaintInk, pitch - 1);
  }
  return lanes;
}

void noteHiddenChains(SeriesPanel &panel, std::size_t shown, const Series &series) {
  if (shown < series.chains.size())
    panel.note(fmt::format("{} of {} chains", shown, series.chains.size()));
}

void drawTrace(SeriesPanel &panel, const Series &series, const Sample &sample) {
  const Ruler y{sample.bulk(3).padded(0.02), sample.isWhole()};
  panel.noteUnseen(sample, y.extent);
  if (panel.screen.window().colour || series.chains.size() == 1) {
    const Extent draws{0, static_cast<double>(series.chains[0].size())};
    Frame frame = panel.frame({draws, true}, y);
    for (Ink chain = 0; chain < std::ssize(series.chains); ++chain)
      drawChain(frame, series.chains[chain], draws, frame.area().columns * Screen::kDotsAcross,
                chain);
    return;
  }
  Frame frame = panel.frame({.labelled = false}, y);
  const std::vector<Box> lanes = lanesOf(panel.screen, frame, series.chains.size());
  const Extent area{1.0 * frame.area().left, 1.0 * frame.area().left + frame.area().columns};
  for (std::size_t chain = 0; chain < lanes.size(); ++chain) {
    const Box &lane = lanes[chain];
    drawChain(frame, series.chains[chain],
              {area.shareOf(lane.left), area.shareOf(lane.left + lane.columns)},
              lane.columns * Screen::kDotsAcross, kPlainInk);
  }
  noteHiddenChains(panel, lanes.size(), series);
}

void drawBars(SeriesPanel &panel, const Sample &sample) {
  const Histogram bars = sample.histogram(sample.bulk(), std::max(panel.columns() - 10, 1));
  const int bins = std::ssize(bars.heights);
  const bool probabilities = sample.isWhole() && bars.extent.width() == bins;
  Frame frame = panel.frame({bars.extent, sample.isWhole()},
                            {{0, std::ranges::max(bars.heights)}, false, probabilities});
  const int pitch = frame.area().columns / bins;
  const int width = std::clamp(pitch - 1, 1, 7);
  for (int bin = 0; bin < bins && pitch > 1; ++bin) {
    const int middle = frame.columnOf((bars.edge(bin) + bars.edge(bin + 1)) / 2);
    for (int column = 0; column < width; ++column)
      frame.bar(middle - width / 2 + column, bars.heights[bin], 0);
  }
  for (int column = 0; column < frame.area().columns && pitch <= 1; ++column)
    frame.bar(frame.area().left + column,
              bars.heights[(2 * column + 1) * bins / (2 * frame.area().columns)], 0);
}

void drawDensity(SeriesPanel &panel, const Series &series, const Sample &sample) {
  const Extent view = sample.bulk().padded(0);
  panel.noteUnseen(sample, view);
  if (sample.isDiscrete() || sample.countIn(view) == 0 || view.width() > sample.range().width())
    return drawBars(panel, sample);
  std::vector<Curve> curves;
  if (panel.screen.window().colour)
    for (const std::vector<double> &chain : series.chains) {
      if (const Sample own(chain); !own.empty())
        curves.push_back(own.densityOver(view));
    }
  if (curves.empty())
    curves = {sample.densityOver(view)};
  double highest = 0;
  for (const Curve &curve : curves)
    highest = std::max(highest, std::ranges::max(curve.heights));
  Frame frame = panel.frame({view.padded(0.02)}, {{0, highest}, false, false});
  for (Ink chain = 0; chain < std::ssize(curves); ++chain) {
    const Curve &curve = curves[chain];
    for (std::size_t i = 1; i < curve.heights.size(); ++i)
      frame.line(curve.placeOf(i - 1), curve.heights[i - 1], curve.placeOf(i), curve.heights[i],
                 curves.size() == series.chains.size() ? chain : kPlainInk);
  }
}

void drawAutocorrelation(SeriesPanel &panel, const Series &series, const Sample & /*sample*/) {
  const auto [stride, values] = autocorrelationOf(series.chains, panel.columns() < 60 ? 20 : 30);
  if (values.empty())
    return panel.note("no autocorrelation");
  const Extent lags{0, static_cast<double>((values.size() - 1) * stride)};
  const double lowest = std::ranges::min(values);
  Frame frame = panel.frame({lags.padded(0.01), true}, {{lowest < -0.05 ? lowest : 0, 1}});
  for (std::size_t i = 0; i < values.size(); ++i)
    frame.line(1.0 * i * stride, 0, 1.0 * i * stride, values[i], 0);
}

void drawRanks(SeriesPanel &panel, const Series &series, const Sample & /*sample*/) {
  const int chains = std::ssize(series.chains);
  if (chains == 1)
    return panel.note("ranks need two chains");
  const int room = std::max((panel.columns() + 1) / chains - 1, 1);
  const int binColumns = (room + 19) / 20;
  const auto heights = rankHistograms(series.chains, room / binColumns);
  double highest = 2;
  for (const std::vector<double> &chain : heights)
    highest = std::max(highest, std::ranges::max(chain));
  Frame frame = panel.frame({.labelled = false}, {{0, highest}, false, false});
  const std::vector<Box> lanes = lanesOf(panel.screen, frame, chains);
  for (Ink chain = 0; chain < std::ssize(lanes); ++chain)
    for (int column = 0; column < room / binColumns * binColumns; ++column)
      frame.bar(lanes[chain].left + column, heights[chain][column / binColumns], chain);
  noteHiddenChains(panel, lanes.size(), series);
}

void drawPair(Screen &screen, Box box, const Series &x, const Series &y) {
  SeriesPanel panel(screen, box, fmt::format("{} by {}", y.name, x.name));
  const Sample across(x.chains);
  const Sample up(y.chains);
  if (across.empty() || up.empty())
    return panel.note("no finite draws");
  if (const double correlation = correlationOf(x.chains, y.chains); !std::isnan(correlation))
    panel.note(fmt::format("r = {:.2f}", std::round(100 * correlation) / 100 + 0.0));
  Frame frame = panel.frame({across.bulk(1).padded(0.03), across.isWhole()},
                            {up.bulk(1).padded(0.03), up.isWhole()});
  // More points than this would fill the cloud, and hide where it is dense.
  const std::size_t most = 3 * frame.area().columns * frame.area().rows;
  const std::size_t stride = across.sorted().size() / most + 1;
  for (Ink chain = 0; chain < std::min(std::ssize(x.chains), std::ssize(y.chains)); ++chain)
    for (std::size_t i = 0; i < std::min(x.chains[chain].size(), y.chains[chain].size());
         i += stride)
      frame.point(x.chains[chain][i], y.chains[chain][i], chain);
}

} // namespace

std::string plotTrace(std::span<const Series> series, const Window &window) {
  return plotEach(series, window, {drawTrace, "draws in order", true, true});
}

std::string plotDensity(std::span<const Series> series, const Window &window) {
  return plotEach(series, window, {drawDensity, "density", false, true});
}

std::string plotAutocorrelation(std::span<const Series> series, const Window &window) {
  return plotEach(series, window, {drawAutocorrelation, "autocorrelation by lag", false, false});
}

std::string plotRanks(std::span<const Series> series, const Window &window) {
  return plotEach(series, window,
                  {drawRanks, "ranks among all draws: level if the chains agree", true, false});
}

std::string plotPairs(std::span<const Series> series, const Window &window) {
  if (series.size() < 2)
    return sentence("a pairs plot needs two variables", window);
  // The triangle below the diagonal.
  const int side = std::min<std::ptrdiff_t>(
      {std::ssize(series) - 1, panelsDown(window), std::max((window.columns + kGutter) / 26, 1)});
  PanelGrid grid(window, side, side, 22);
  grid.columns = std::min(grid.columns, 4 * grid.rows + 8);
  Screen screen(window, side * grid.rows + 1);
  for (int row = 0; row < side; ++row)
    for (int column = 0; column <= row; ++column)
      drawPair(screen, grid.box(column, row), series[column], series[row + 1]);
  writeCaption(screen, side * grid.rows, side + 1, series, "pairs of draws", true);
  return screen.text();
}

std::string plotIntervals(std::span<const Series> series, const Window &window) {
  if (series.empty())
    return sentence("nothing to plot", window);
  const int shown = std::min<std::ptrdiff_t>(
      std::ssize(series), std::max(window.rows - kSpareRows - Frame::kAxisRows, 1));
  std::vector<std::vector<double>> quantiles(shown);
  std::optional<Extent> view;
  int names = 0;
  for (int row = 0; row < shown; ++row) {
    names = std::max(names, std::min(Screen::widthOf(series[row].name), window.columns / 3));
    const Sample sample(series[row].chains);
    if (sample.empty())
      continue;
    for (const double probability : {0.025, 0.25, 0.5, 0.75, 0.975})
      quantiles[row].push_back(sample.quantile(probability));
    const Extent own{quantiles[row].front(), quantiles[row].back()};
    view = view.value_or(own).joined(own);
  }
  Screen screen(window, shown + Frame::kAxisRows + 1);
  const Extent extent = view.value_or(Extent{}).padded(0.02);
  const int left = names + kGutter;
  const Frame frame(screen,
                    {left, 0, std::min(window.columns - left, 100), shown + Frame::kAxisRows},
                    {extent}, {.labelled = false});
  for (int row = 0; row < shown; ++row) {
    const auto rule = [&](double from, double to, std::string_view glyph, Ink ink) {
      for (int column = frame.columnOf(from); column <= frame.columnOf(to); ++column)
        screen.write(column, row, glyph, ink);
    };
    screen.write(0, row, series[row].name, kPlainInk, names);
    const std::vector<double> &at = quantiles[row];
    if (at.empty()) {
      screen.write(left, row, "no finite draws", kFaintInk);
      continue;
    }
    if (extent.holds(0))
      rule(0, 0, screen.either("┊", ":"), kFaintInk);
    rule(at[0], at[4], screen.either("─", "-"), 0);
    rule(at[1], at[3], screen.either("━", "="), 0);
    rule(at[2], at[2], screen.either("●", "o"), kBoldInk);
  }
  writeCaption(screen, shown + Frame::kAxisRows, shown, series,
               "medians, with 50% and 95% intervals", false);
  return screen.text();
}

} // namespace lacewing::runtime
