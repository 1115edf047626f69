#include "compiler/script/Traces.h"

#include "compiler/driver/Verdict.h"

#include <algorithm>

namespace lacewing::script {
namespace {

/// It has no chains if the window holds none of its draws.
Trace traceThrough(const Window &window, const Monitor &monitor, std::size_t element) {
  const runtime::Series &series = monitor.traces[element];
  const std::int64_t apart = monitor.thin * monitor.stride;
  const auto drawsBefore = [&](std::int64_t iteration) {
    return std::clamp<std::int64_t>((iteration - monitor.firstIteration + apart - 1) / apart, 0,
                                    std::ssize(series.chains[0]));
  };
  const std::int64_t begin = drawsBefore(window.firstIteration);
  const std::int64_t end = drawsBefore(std::min(window.lastIteration, monitor.nextIteration()) + 1);
  Trace trace{{series.name, monitor.firstIteration + begin * apart, apart * window.thin},
              &monitor,
              element};
  for (std::int64_t chain = window.firstChain;
       begin < end && chain <= std::min(window.lastChain, std::ssize(series.chains)); ++chain)
    trace.chains.push_back(std::span(series.chains[chain - 1]).subspan(begin, end - begin));
  if (window.thin > 1) {
    trace.thinned = std::make_shared<std::vector<std::vector<double>>>();
    for (std::span<const double> &draws : trace.chains) {
      std::vector<double> &kept = trace.thinned->emplace_back();
      for (std::size_t k = 0; k < draws.size(); k += window.thin)
        kept.push_back(draws[k]);
      draws = kept;
    }
  }
  return trace;
}

Verdict tooFew(std::string_view name, std::size_t draws) {
  return distrust({fmt::format("{} has only {} draw{}, and {} are needed", name, draws,
                               draws == 1 ? "" : "s", kEssOfFixedRun),
                   "ask for more iterations"});
}

} // namespace

std::vector<Trace> findTraces(CompiledModel &model, std::string_view variable,
                              std::string_view type, const Window &window) {
  std::set<ir::Cell> named;
  if (variable != "*" && model.program().findArray(variable.substr(0, variable.find('['))))
    std::ranges::copy(model.cellsNamed(variable), std::inserter(named, named.end()));
  std::vector<Trace> traces;
  std::set<std::string_view> seen;
  for (const Monitor &monitor : model.monitors())
    for (std::size_t k = 0; monitor.type == type && k < monitor.traces.size(); ++k) {
      if (variable != "*" && variable != monitor.name && !named.contains(monitor.cells[k]))
        continue;
      Trace trace = traceThrough(window, monitor, k);
      if (trace.chains.empty() || !seen.insert(monitor.elements[k]).second)
        continue;
      trace.summary = runtime::summarise(trace.chains);
      traces.push_back(std::move(trace));
    }
  return traces;
}

Verdict judgeDraws(const CompiledModel &model, std::span<const Trace> traces,
                   std::span<const Monitor *const> averaged) {
  if (const std::optional<Verdict> fault = model.faultOfChains())
    return *fault;
  for (const Monitor *monitor : averaged)
    if (const std::size_t draws = monitor->count * model.chainCount();
        static_cast<double>(draws) < kEssOfFixedRun)
      return tooFew(monitor->name.empty() ? monitor->type : monitor->name, draws);
  if (traces.empty())
    return {true, "Converged before the first draw of these averages."};
  runtime::Assessment assessment;
  if (model.chains())
    assessment.tally = model.chains()->tally();
  const Trace *worst = nullptr;
  double mostShortfall = 1;
  for (const Trace &trace : traces) {
    if (const std::size_t draws = trace.chains.size() * trace.chains[0].size();
        static_cast<double>(draws) < kEssOfFixedRun)
      return tooFew(trace.name, draws);
    runtime::Summary &summary = assessment.summaries.emplace_back(trace.summary);
    if (model.program().roles[trace.monitor->cells[trace.element]] == ir::Role::Computed &&
        runtime::isRoundingError(summary, trace.chains[0]))
      summary.essBulk = summary.essTail = summary.rhat = NAN;
    if (const double shortfall = runtime::shortfallOf(summary, kEssOfFixedRun, runtime::kMostRhat);
        shortfall > mostShortfall)
      std::tie(worst, mostShortfall) = std::pair(&trace, shortfall);
  }
  if (worst)
    return distrust(
        {fmt::format("{} has R-hat {:.3f} and ESS {:.0f}", worst->name, worst->summary.rhat,
                     std::fmin(worst->summary.essBulk, worst->summary.essTail)),
         "ask for more iterations"});
  return judgeMoves(assessment.tally, "", assessment.summaries);
}

void writeTraces(const std::string &index, const std::string &chainStem, std::size_t firstNumber,
                 std::span<const Trace> traces, char separator) {
  if (traces.empty())
    return;
  std::vector<std::filesystem::path> paths;
  for (std::size_t chain = 0; chain < traces[0].chains.size(); ++chain)
    paths.emplace_back(fmt::format("{}{}.txt", chainStem, firstNumber + chain));
  runtime::writeCoda(index, paths, std::vector<runtime::CodaTrace>(traces.begin(), traces.end()),
                     separator);
}

} // namespace lacewing::script
