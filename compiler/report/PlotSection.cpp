#include "compiler/report/Html.h"
#include "compiler/report/Sections.h"
#include "compiler/report/Shape.h"
#include "runtime/plot/Mixing.h"

#include <algorithm>

namespace lacewing::report {
namespace {

using runtime::Sample;
using runtime::Series;

/// As many as the style sheet has colours.
constexpr std::size_t kMostChainsDrawn = 8;
constexpr std::size_t kMostPairs = 4;
constexpr std::size_t kPairPoints = 1200;
constexpr std::size_t kMostVectors = 12;
constexpr std::size_t kMostNamedIntervals = 30;
constexpr std::size_t kMostIntervals = 400;

std::size_t chainsDrawn(const Series &series) {
  return std::min(series.chains.size(), kMostChainsDrawn);
}

std::string chainStyle(std::string_view mark, std::size_t chain) {
  return fmt::format("{} c{}", mark, chain);
}

std::string describeUnseen(const Sample &sample, Extent view) {
  const std::size_t unseen = sample.sorted().size() - sample.countIn(view);
  return unseen > sample.sorted().size() / 200 ? withCommas(unseen) + " draws are off the scale"
                                               : "";
}

std::string densityFigure(const Series &series, const Sample &sample) {
  const Extent view = sample.bulk();
  const Shape pooled = Shape::of(sample, view);
  std::vector<Shape> chains;
  double peak = pooled.peak();
  for (std::size_t chain = 0; chain < chainsDrawn(series) && !sample.isDiscrete(); ++chain) {
    const Sample own(series.chains[chain]);
    chains.push_back(own.empty() ? Shape{} : Shape::of(own.densityOver(view)));
    peak = std::clamp(chains.back().peak(), peak, std::max(peak, 4 * pooled.peak()));
  }
  Chart chart(Scale::marked(pooled.extent().padded(0.02), sample.isWhole()), densityScale(peak));
  chart.pen(chains.empty() ? "fill bars" : "fill faint").area(pooled.points);
  for (std::size_t chain = 0; chain < chains.size(); ++chain)
    chart.pen(chainStyle("line", chain)).line(chains[chain].points);
  return chart.figure("Density", describeUnseen(sample, view));
}

std::string traceFigure(const Series &series, const Sample &sample) {
  const auto length = static_cast<double>(series.chains[0].size());
  const Extent view = sample.bulk(3).padded(0.04);
  Chart chart(Scale::marked({0, length}, true), Scale::marked(view, sample.isWhole()));
  for (std::size_t chain = 0; chain < chainsDrawn(series); ++chain) {
    const auto runs = runtime::envelopeOf(series.chains[chain], 200);
    std::vector<Point> points;
    for (std::size_t run = 0; run < runs.size(); ++run)
      if (const std::optional<Extent> &range = runs[run]) {
        points.push_back({length * (run + 0.25) / runs.size(), range->low});
        points.push_back({length * (run + 0.75) / runs.size(), range->high});
      }
    chart.pen(chainStyle("line thin", chain)).line(points);
  }
  return chart.figure("Trace", describeUnseen(sample, view));
}

std::string autocorrelationFigure(const Series &series) {
  const auto [stride, values] = runtime::autocorrelationOf(series.chains, 20);
  if (values.empty())
    return "";
  const Extent lags{0, static_cast<double>((values.size() - 1) * stride)};
  const Extent heights{std::min(std::ranges::min(values), 0.0) - 0.05, 1.05};
  Chart chart(Scale::marked(lags.padded(0.03), true), {heights, runtime::roundTicks(heights, 4)});
  chart.pen("line stem");
  for (std::size_t k = 0; k < values.size(); ++k)
    chart.segment({1.0 * k * stride, 0}, {1.0 * k * stride, values[k]});
  return chart.figure("Autocorrelation by lag");
}

std::string rankFigure(const Series &series) {
  constexpr std::size_t kBins = 20;
  if (series.chains.size() < 2)
    return "";
  const auto heights = runtime::rankHistograms(series.chains, kBins);
  double lane = 1.6;
  for (const std::vector<double> &chain : heights)
    lane = std::max(lane, 1.1 * std::ranges::max(chain));
  Chart chart({{0, kBins}, {{1.5, "low"}, {kBins - 1.5, "high"}}},
              {{0, lane * chainsDrawn(series)}, {}});
  for (std::size_t chain = 0; chain < chainsDrawn(series); ++chain) {
    const double floor = lane * (chainsDrawn(series) - 1 - chain);
    chart.pen(chainStyle("fill", chain));
    for (std::size_t bin = 0; bin < kBins; ++bin)
      chart.box({bin + 0.05, floor}, {bin + 0.95, floor + heights[chain][bin]});
    chart.pen("line rule").segment({0, floor + 1}, {kBins, floor + 1});
  }
  return chart.figure("Ranks");
}

std::string chainRow(const Fit &fit, std::size_t k, const Series &series) {
  const Sample sample(series.chains);
  const runtime::Summary &summary = fit.summaries[k].summary;
  std::string facts =
      sample.undrawable() > 0 ? withCommas(sample.undrawable()) + " draws are not finite" : "";
  if (const double ess = std::fmin(summary.essBulk, summary.essTail); std::isfinite(ess))
    facts = fmt::format("R-hat {:.3f} · ESS {}", summary.rhat, withCommas(std::llround(ess)));
  std::string html =
      fmt::format("<h4>{} <span class='facts{}'>{}</span></h4>", titleOf(fit, k),
                  !fit.verdict.trusted && shortfallOf(summary) > 1 ? " doubtful" : "", facts);
  if (!sample.empty())
    html += block("quartet", densityFigure(series, sample) + traceFigure(series, sample) +
                                 autocorrelationFigure(series) + rankFigure(series));
  return block("row", html);
}

std::string pairFigure(const Series &x, const Series &y, double correlation) {
  const Sample across(x.chains), up(y.chains);
  Chart chart(Scale::marked(across.bulk(1).padded(0.04), across.isWhole()),
              Scale::marked(up.bulk(1).padded(0.04), up.isWhole()));
  for (std::size_t chain = 0; chain < chainsDrawn(x); ++chain) {
    chart.pen(chainStyle("dot small", chain));
    for (const std::size_t k : evenlySpread(x.chains[chain].size(), kPairPoints / chainsDrawn(x)))
      chart.dot({x.chains[chain][k], y.chains[chain][k]});
  }
  return chart.figure(variableName(y.name, "") + "by " + variableName(x.name, ""),
                      fmt::format("Correlation {:.2f}", correlation), 9);
}

std::string pairFigures(std::span<const Series> series) {
  struct Pair {
    std::size_t first, second;
    double correlation;
  };
  std::vector<Pair> pairs;
  for (std::size_t second = 0; second < series.size(); ++second)
    for (std::size_t first = 0; first < second; ++first)
      if (const double r = runtime::correlationOf(series[first].chains, series[second].chains);
          !std::isnan(r))
        pairs.push_back({first, second, r});
  std::ranges::stable_sort(pairs, {}, [](const Pair &pair) { return -std::abs(pair.correlation); });
  std::string figures;
  for (const Pair &pair : std::span(pairs).first(std::min(pairs.size(), kMostPairs)))
    figures += pairFigure(series[pair.first], series[pair.second], pair.correlation);
  return figures.empty()
             ? ""
             : "<h3>Pairs</h3>" + paragraph("The most correlated of the values above.") +
                   block("figures", figures);
}

std::string describeChoice(const Subject &subject) {
  if (subject.featured.size() == subject.main().summaries.size())
    return "";
  return fmt::format("These are {} of the {} values{}. ", subject.featured.size(),
                     withCommas(subject.main().summaries.size()),
                     subject.mcmc ? ", with the worst converged among them" : "");
}

std::string chainPlots(const Subject &subject) {
  const Fit &fit = *subject.mcmc;
  std::vector<Series> series;
  std::string rows, keys;
  for (const std::size_t k : subject.featured)
    rows += chainRow(fit, k, series.emplace_back(seriesOf(fit, k)));
  if (rows.empty())
    return "";
  for (std::size_t chain = 0; chain < chainsDrawn(series[0]); ++chain)
    keys += key(chainStyle("line bold", chain), fmt::format("chain {}", chain + 1));
  if (fit.draws.size() > kMostChainsDrawn)
    keys += fmt::format("<span>of {}</span>", fit.draws.size());
  return "<h3>Chains</h3>" +
         paragraph(describeChoice(subject) +
                   "Chains that have converged have the same density, traces that overlap without "
                   "drifting, and level ranks.") +
         block("keys", keys) + rows + pairFigures(series);
}

std::string marginalPlots(const Subject &subject) {
  std::string figures;
  for (const std::size_t k : subject.featured) {
    const runtime::Marginal &marginal = subject.inla->inla.fit.marginals[k];
    const Shape shape = Shape::of(marginal);
    if (shape.points.empty())
      continue;
    const runtime::Summary &at = marginal.summary;
    Chart chart(Scale::marked(shape.extent().padded(0.02)), densityScale(shape.peak()));
    chart.pen("fill faint").area(shape.points).pen("line bold").line(shape.points);
    figures += chart.figure(titleOf(*subject.inla, k),
                            fmt::format("Median {}; 95%: {} to {}", brief(at.q50, at.sd),
                                        brief(at.q025, at.sd), brief(at.q975, at.sd)));
  }
  return figures.empty() ? ""
                         : "<h3>Densities</h3>" + paragraph(describeChoice(subject)) +
                               block("figures", figures);
}

/// A few elements have a named row each. Many stand side by side, in order.
std::string intervalFigure(const Fit &fit, std::span<const std::size_t> elements) {
  const std::vector<std::size_t> places = evenlySpread(elements.size(), kMostIntervals);
  const auto summaryAt = [&](std::size_t place) { return fit.summaries[elements[place]].summary; };
  std::vector<double> ends;
  for (const std::size_t place : places)
    ends.insert(ends.end(), {summaryAt(place).q025, summaryAt(place).q975});
  const Sample sample(ends);
  if (sample.empty())
    return "";
  const bool named = elements.size() <= kMostNamedIntervals;
  const auto count = static_cast<double>(elements.size());
  const Scale values = Scale::marked(sample.range().padded(0.04));
  Scale names{{count + 0.5, 0.5}, {}};
  for (std::size_t place = 0; named && place < elements.size(); ++place)
    names.ticks.push_back(
        {place + 1.0, fit.summaries[elements[place]].name + " " + fit.labels[elements[place]]});
  Chart chart = named ? Chart(values, names)
                      : Chart(Scale::marked(Extent{1, count}.padded(0.01), true), values);
  const auto at = [&](double position, double value) {
    return named ? Point{value, position} : Point{position, value};
  };
  if (values.extent.holds(0))
    chart.pen("line rule").segment(at(-count, 0), at(2 * count, 0));
  chart.pen(named ? "line bold" : "line thin");
  for (const std::size_t place : places)
    if (const runtime::Summary own = summaryAt(place); !std::isnan(own.q975 - own.q025))
      chart.segment(at(place + 1.0, own.q025), at(place + 1.0, own.q975));
  chart.pen(named ? "dot" : "dot small solid");
  for (const std::size_t place : places)
    chart.dot(at(place + 1.0, summaryAt(place).q50));
  const std::string title = variableName(variableOf(fit.summaries[elements[0]].name), "");
  if (named)
    return chart.figure(title, "", static_cast<int>(elements.size()));
  return block("wide", chart.figure(title,
                                    fmt::format("{}{} elements, in the order of the summary",
                                                places.size() < elements.size()
                                                    ? fmt::format("{} spread over ", places.size())
                                                    : "",
                                                withCommas(elements.size())),
                                    10));
}

std::string intervalPlots(const Fit &fit) {
  std::vector<std::vector<std::size_t>> vectors = groupByVariable(fit);
  std::erase_if(vectors, [](const auto &elements) { return elements.size() < 3; });
  std::string figures;
  for (const auto &elements : std::span(vectors).first(std::min(vectors.size(), kMostVectors)))
    figures += intervalFigure(fit, elements);
  if (figures.empty())
    return "";
  return "<h3>Intervals</h3>" +
         paragraph(vectors.size() > kMostVectors
                       ? fmt::format("Medians and 95% intervals, for the first {} of {} arrays.",
                                     kMostVectors, vectors.size())
                       : "Medians and 95% intervals.") +
         block("figures large", figures);
}

} // namespace

std::string plotSection(const Subject &subject) {
  return (subject.mcmc ? chainPlots(subject) : marginalPlots(subject)) +
         intervalPlots(subject.main());
}

} // namespace lacewing::report
