#include "compiler/report/CheckFigures.h"

#include "compiler/report/Chart.h"
#include "compiler/report/Html.h"
#include "compiler/report/Subject.h"
#include "runtime/diagnostics/CentredChains.h"
#include "runtime/plot/Sample.h"
#include "runtime/plot/Survival.h"

#include <algorithm>
#include <numeric>

namespace lacewing::report {
namespace {

using Values = std::span<const double>;
using Statistic = std::function<double(Values)>;

constexpr int kCheckRows = 9;
constexpr std::size_t kMostObservationsDrawn = 80;
constexpr std::size_t kFewestForHistogram = 15;

/// A statistic of the data, and its spread over the simulations.
struct Tested {
  double observed;
  Extent central{NAN, NAN};
  double median = NAN;
  /// The share of simulations with a greater value, where ties count half.
  double above = 0;

  Tested(Values data, std::span<const std::vector<double>> replicates, const Statistic &statistic)
      : observed(statistic(data)) {
    std::vector<double> simulated;
    for (const std::vector<double> &replicate : replicates) {
      const double value = simulated.emplace_back(statistic(replicate));
      above += (value > observed ? 1 : value == observed ? 0.5 : 0) / replicates.size();
    }
    if (const runtime::Sample sample(simulated); !sample.empty()) {
      central = {sample.quantile(0.05), sample.quantile(0.95)};
      median = sample.quantile(0.5);
    }
  }
  Tested(const Replicated &variable, const Statistic &statistic)
      : Tested(variable.values, variable.replicates, statistic) {}
};

double meanOf(Values values) { return std::reduce(values.begin(), values.end()) / values.size(); }

double sdOf(Values values) {
  std::vector<double> deviations(values.begin(), values.end());
  runtime::centre(deviations);
  return std::sqrt(runtime::sumOfSquares(deviations) / (values.size() - 1));
}

Extent rangeOf(std::span<const Tested> tests) {
  std::vector<double> ends;
  for (const Tested &test : tests)
    ends.insert(ends.end(), {test.observed, test.central.low, test.central.high});
  const runtime::Sample sample(ends);
  return sample.empty() ? Extent{} : sample.range();
}

void drawTests(Chart &chart, Values places, std::span<const Tested> tests) {
  chart.pen(tests.size() > 30 ? "line band" : "line band broad");
  for (std::size_t k = 0; k < tests.size(); ++k)
    if (!std::isnan(tests[k].median))
      chart.segment({places[k], tests[k].central.low}, {places[k], tests[k].central.high});
  chart.pen(tests.size() > 30 ? "dot data fine" : "dot data");
  for (std::size_t k = 0; k < tests.size(); ++k)
    chart.dot({places[k], tests[k].observed});
}

std::string frequencyFigure(const Replicated &variable) {
  // Bins that suit the simulations too, so that those which stray are seen.
  std::vector<std::vector<double>> pooled(variable.replicates.begin(),
                                          variable.replicates.begin() + 10);
  pooled.push_back(variable.values);
  const runtime::Sample sample(pooled);
  const Extent view = sample.bulk();
  const int most =
      sample.isWhole() && view.width() < 20
          ? 20
          : std::clamp(static_cast<int>(1.5 * std::sqrt(variable.values.size())), 6, 24);
  const runtime::Histogram bins = sample.histogram(view, most);
  std::vector<Tested> tests;
  std::vector<double> places;
  for (std::size_t bin = 0; bin < bins.heights.size(); ++bin) {
    const double low = bin == 0 ? -INFINITY : bins.edge(bin);
    const double high = bin + 1 == bins.heights.size() ? INFINITY : bins.edge(bin + 1);
    places.push_back((bins.edge(bin) + bins.edge(bin + 1)) / 2);
    tests.emplace_back(variable, [&](Values values) {
      return 1.0 * std::ranges::count_if(values, [&](double x) { return low <= x && x < high; });
    });
  }
  Chart chart(Scale::marked(bins.extent, sample.isWhole()),
              Scale::marked(Extent{0, rangeOf(tests).high}.padded(0.04), true));
  drawTests(chart, places, tests);
  return chart.figure("How often each value occurs", "The end bins take in the tails", kCheckRows);
}

/// The elements in the order of their means over some simulations.
std::vector<std::size_t> orderByPrediction(std::span<const std::vector<double>> replicates) {
  std::vector<double> sums(replicates[0].size());
  for (const std::vector<double> &replicate : replicates)
    for (std::size_t k = 0; k < sums.size(); ++k)
      sums[k] += runtime::isDrawable(replicate[k]) ? replicate[k] : 0;
  std::vector<std::size_t> order = evenlySpread(sums.size(), sums.size());
  std::ranges::stable_sort(order, {}, [&](std::size_t k) { return sums[k]; });
  return order;
}

std::string observationFigure(const Replicated &variable) {
  std::vector<Tested> all;
  for (const std::size_t k : orderByPrediction(variable.replicates))
    all.emplace_back(variable, [k](Values values) { return values[k]; });
  const auto inside = std::ranges::count_if(
      all, [](const Tested &test) { return test.central.holds(test.observed); });
  std::vector<Tested> tests;
  std::vector<double> places;
  for (const std::size_t k : evenlySpread(all.size(), kMostObservationsDrawn)) {
    tests.push_back(all[k]);
    places.push_back(tests.size());
  }
  Chart chart({{0, places.size() + 1.0}, {}}, Scale::marked(rangeOf(tests).padded(0.05)));
  drawTests(chart, places, tests);
  return chart.figure(
      "Observations, from the lowest prediction up",
      fmt::format("{} of {} ({:.0f}%) are inside{}", withCommas(inside), withCommas(all.size()),
                  100.0 * inside / all.size(),
                  tests.size() < all.size() ? fmt::format("; {} are drawn", tests.size()) : ""),
      kCheckRows);
}

/// Any model gets the share of ones about right, so this asks whether it does so in groups.
std::string calibrationFigure(const Replicated &variable) {
  // Groups must be chosen neither by the data nor by the simulations that are tested in them.
  const std::span<const std::vector<double>> replicates = variable.replicates;
  const std::vector<std::size_t> order =
      variable.closelyFitted ? evenlySpread(variable.values.size(), variable.values.size())
                             : orderByPrediction(replicates.first(replicates.size() / 2));
  const std::size_t groups = std::clamp<std::size_t>(order.size() / 15, 1, 10);
  std::vector<Tested> tests;
  std::vector<double> places;
  for (std::size_t group = 0; group < groups; ++group) {
    const std::size_t begin = group * order.size() / groups;
    const std::size_t end = (group + 1) * order.size() / groups;
    places.push_back(group + 1.0);
    tests.emplace_back(variable.values, replicates.subspan(replicates.size() / 2),
                       [&](Values values) {
                         double ones = 0;
                         for (std::size_t k = begin; k < end; ++k)
                           ones += values[order[k]];
                         return ones / (end - begin);
                       });
  }
  Chart chart(Scale::marked({0.5, groups + 0.5}, true), Scale::marked(rangeOf(tests).padded(0.05)));
  drawTests(chart, places, tests);
  return chart.figure("Share of ones",
                      variable.closelyFitted ? "In equal groups, in the order of the data"
                                             : "In equal groups, from the lowest prediction up",
                      kCheckRows);
}

std::string survivalFigure(const Replicated &variable) {
  const runtime::Sample times(variable.values);
  const Extent view{std::min(times.range().low, 0.0), times.range().high};
  const auto stepsOf = [&](Values values, const std::vector<bool> &censored) {
    const std::vector<runtime::SurvivalStep> steps = runtime::kaplanMeier(values, censored);
    std::vector<Point> points{{view.low, 1}};
    for (const std::size_t k : evenlySpread(steps.size(), 150))
      if (steps[k].time <= view.high) {
        points.push_back({steps[k].time, points.back().y});
        points.push_back({steps[k].time, steps[k].survival});
      }
    points.push_back({view.high, points.back().y});
    return points;
  };
  Chart chart(Scale::marked(view.padded(0.01)), Scale::marked({-0.02, 1.03}));
  for (const std::vector<double> &replicate : std::span(variable.replicates).first(50))
    chart.pen("line ghost").line(stepsOf(replicate, std::vector<bool>(replicate.size())));
  chart.pen("line bold data").line(stepsOf(variable.values, variable.censored));
  return chart.figure(
      "Share that exceed each value",
      fmt::format("{} of {} values are censored. The bold line is their Kaplan–Meier curve, which "
                  "takes censoring to be unrelated to risk; the others are uncensored simulations.",
                  withCommas(std::ranges::count(variable.censored, true)),
                  withCommas(variable.values.size())),
      12);
}

std::string statisticsTable(const Replicated &variable, bool binary) {
  const runtime::Sample data(variable.values);
  std::vector<std::pair<std::string_view, Statistic>> statistics{
      {variable.values.size() > 1 ? "mean" : "value", meanOf}};
  if (!binary && variable.values.size() > 2) {
    statistics.emplace_back("sd", sdOf);
    statistics.emplace_back("least", [](Values values) { return std::ranges::min(values); });
    statistics.emplace_back("greatest", [](Values values) { return std::ranges::max(values); });
    if (data.isWhole() && data.range().low == 0)
      statistics.emplace_back("zeros", [](Values values) { return std::ranges::count(values, 0); });
  }
  std::string rows;
  for (const auto &[name, statistic] : statistics) {
    const Tested test(variable, statistic);
    const double spread = test.central.width();
    rows += fmt::format("<tr{}><th>{}</th><td>{}</td><td>{} to {}</td><td>{:.2f}</td></tr>",
                        std::abs(test.above - 0.5) > 0.49 ? " class='doubtful'" : "", name,
                        brief(test.observed, spread), brief(test.central.low, spread),
                        brief(test.central.high, spread), test.above);
  }
  return block("scroll", "<table class='statistics'><thead><tr><th></th><th>data</th><th>simulated"
                         "</th><th>p</th></tr></thead><tbody>" +
                             rows + "</tbody></table>");
}

} // namespace

std::string checkFigures(const Replicated &variable) {
  if (std::ranges::count(variable.censored, true) > 0)
    return block("figures large", survivalFigure(variable));
  const auto isBinary = [](Values values) {
    return std::ranges::all_of(values, [](double x) { return x == 0 || x == 1; });
  };
  const bool binary =
      isBinary(variable.values) && std::ranges::all_of(variable.replicates, isBinary);
  if (variable.values.size() == 1)
    return statisticsTable(variable, binary);
  std::string html = binary ? calibrationFigure(variable) : observationFigure(variable);
  if (!binary && variable.values.size() >= kFewestForHistogram)
    html = frequencyFigure(variable) + html;
  return block("figures trio", html + statisticsTable(variable, binary));
}

} // namespace lacewing::report
