#include "compiler/script/BugsOutput.h"

#include "compiler/script/Problems.h"
#include "runtime/output/Table.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace lacewing::script {
namespace {

using Row = std::vector<std::string>;

/// Aligned on the terminal, and with tabs in the log, which programs read.
void showTable(Workspace &workspace, std::string_view title, std::span<const Row> rows) {
  workspace.say(title);
  std::istringstream aligned(runtime::alignColumns(rows));
  for (std::string line; std::getline(aligned, line);)
    workspace.show(line);
  for (const Row &row : rows)
    workspace.log += fmt::format("\t{}\n", fmt::join(row, "\t"));
  workspace.say("");
}

/// Four digits, or as many more as resolve a tenth of the sd.
Row rowOf(std::string name, std::initializer_list<double> values, double sd) {
  Row row{std::move(name)};
  for (const double value : values) {
    const double digits = std::ceil(std::log10(10 * std::abs(value) / sd));
    row.push_back(std::isnan(value)
                      ? "NA"
                      : fmt::format("{:.{}g}", value, int(std::fmin(std::fmax(digits, 4), 15))));
  }
  return row;
}

/// In the order of their variables' names.
std::vector<Trace> findReported(Workspace &workspace, const Command &command) {
  std::vector<Trace> traces = findTraces(workspace.compiled(), command.subject, command.type,
                                         command.type == "trace" ? workspace.window : Window());
  std::ranges::stable_sort(traces, {}, [](const Trace &trace) {
    return std::string_view(trace.name).substr(0, trace.name.find('['));
  });
  if (traces.empty())
    workspace.warnings.emplace_back(problem::kNoMonitors, command.range, command.subject);
  return traces;
}

void showTraces(Workspace &workspace, std::span<const Trace> traces) {
  std::vector<Row> rows{
      {"node", "mean", "sd", "MC_error", "val2.5pc", "median", "val97.5pc", "start", "sample"}};
  for (const Trace &trace : traces) {
    const runtime::Summary &own = trace.summary;
    Row &row = rows.emplace_back(
        rowOf(trace.name, {own.mean, own.sd, own.mcseMean, own.q025, own.q50, own.q975}, own.sd));
    row.push_back(std::to_string(trace.firstIteration));
    row.push_back(std::to_string(trace.chains.size() * trace.chains[0].size()));
  }
  showTable(workspace, "Node statistics", rows);
}

void showSummaries(Workspace &workspace, std::span<const Trace> traces) {
  std::vector<Row> rows{{"node", "mean", "sd", "val2.5pc", "median", "val97.5pc", "sample"}};
  for (const Trace &trace : traces) {
    const Moments &moments = trace.monitor->moments[0];
    const runtime::Summary &own = trace.summary;
    const double mean = moments.mean()[trace.element];
    const double sd = std::sqrt(moments.variance(trace.element));
    rows.emplace_back(rowOf(trace.name, {mean, sd, own.q025, own.q50, own.q975}, sd))
        .push_back(std::to_string(trace.chains.size() * trace.monitor->count));
  }
  showTable(workspace, "Summary statistics", rows);
}

void showRanks(Workspace &workspace, std::span<const Trace> traces) {
  std::vector<Row> rows{{"node", "val2.5pc", "median", "val97.5pc"}};
  for (const Trace &trace : traces)
    rows.push_back(
        rowOf(trace.name, {trace.summary.q025, trace.summary.q50, trace.summary.q975}, 1));
  showTable(workspace, "Rank statistics", rows);
}

/// By observation, at the posterior mean of its stochastic parents; NaN if one of those is
/// discrete, since its mean may be no value of it.
std::vector<double> logDensitiesAtMean(const ir::Program &program, const Monitor &monitor) {
  const std::size_t count = monitor.elements.size();
  const std::vector<ir::Space> spaces = program.cellSpaces();
  JointDraws layout;
  for (const ir::Cell cell : std::span(monitor.cells).subspan(count)) {
    if (spaces[cell] == ir::Space::Whole)
      return std::vector<double>(count, NAN);
    const ir::Array &array = program.arrayOf(cell);
    layout.variables.push_back({array.name, {cell - array.base}});
  }
  const auto cells = std::span(monitor.cells).first(count);
  Evaluation evaluation(program, {cells.begin(), cells.end()}, layout);
  const std::span<const double> values = evaluation.at(monitor.moments[0].mean().subspan(count), 0);
  return {values.begin(), values.end()};
}

void showDic(Workspace &workspace, const Command &command) {
  CompiledModel &model = workspace.compiled();
  const auto monitor = std::ranges::find(model.monitors(), Monitor::Kind::Dic, &Monitor::kind);
  if (monitor == model.monitors().end() || monitor->count == 0) {
    workspace.warnings.emplace_back(problem::kNoMonitors, command.range, command.type);
    return;
  }
  struct Deviances {
    double mean = 0;
    double atMean = 0;
  };
  std::map<std::string, Deviances> byVariable;
  Deviances total;
  const std::vector<double> atMean = logDensitiesAtMean(model.program(), *monitor);
  for (std::size_t k = 0; k < atMean.size(); ++k) {
    const std::string &name = monitor->elements[k];
    for (Deviances *sum : {&byVariable[name.substr(0, name.find('['))], &total}) {
      sum->mean -= 2 * monitor->moments[0].mean()[k];
      sum->atMean -= 2 * atMean[k];
    }
  }
  std::vector<Row> rows{{"node", "Dbar", "Dhat", "DIC", "pD"}};
  const auto addRow = [&](const std::string &name, const Deviances &own) {
    const double pD = own.mean - own.atMean;
    rows.push_back(rowOf(name, {own.mean, own.atMean, own.mean + pD, pD}, 1));
  };
  for (const auto &[name, own] : byVariable)
    addRow(name, own);
  addRow("total", total);
  showTable(workspace, "Deviance information", rows);
  if (std::isnan(total.atMean))
    workspace.say(
        "There is no Dhat, as a parent of the data is discrete or has an impossible mean.");
  workspace.pronounce(judgeDraws(model, {}, {{&*monitor}}));
}

} // namespace

void showStatistics(Workspace &workspace, const Command &command) {
  if (command.type == "DIC")
    return showDic(workspace, command);
  const std::vector<Trace> traces = findReported(workspace, command);
  if (traces.empty())
    return;
  if (command.type == "trace")
    showTraces(workspace, traces);
  else if (command.type == "summary")
    showSummaries(workspace, traces);
  else
    showRanks(workspace, traces);
  workspace.pronounce(judgeDraws(workspace.compiled(), traces));
}

void writeBugsCoda(Workspace &workspace, const Command &command) {
  std::vector<Trace> traces = findReported(workspace, command);
  std::erase_if(traces, [](const Trace &trace) { return trace.monitor->ofObservations(); });
  if (traces.empty())
    return;
  const std::string stem = command.stem.value_or("");
  const bool older = command.language == Language::WinBugs;
  writeTraces(stem + (older ? "Index.txt" : "CODAindex.txt"), older ? stem : stem + "CODAchain",
              workspace.window.firstChain, traces, '\t');
  workspace.say("CODA files written");
  workspace.pronounce(judgeDraws(workspace.compiled(), traces));
}

} // namespace lacewing::script
