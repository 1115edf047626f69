#include "compiler/script/JagsOutput.h"

#include "compiler/analysis/Observations.h"
#include "compiler/bind/DataBlock.h"
#include "compiler/script/Problems.h"
#include "runtime/output/FieldWriter.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace lacewing::script {
namespace {

/// Those that keep a mean or a variance, and have seen a draw.
std::vector<const Monitor *> findTables(const CompiledModel &model, std::string_view name) {
  std::vector<const Monitor *> tables;
  for (const Monitor &monitor : model.monitors())
    if ((monitor.type == "mean" || monitor.type == "variance") && monitor.count > 0 &&
        (name == "*" || name == monitor.name))
      tables.push_back(&monitor);
  return tables;
}

/// File 0 has the monitors that pool the chains.
void writeTable(const std::string &stem, std::size_t number, std::vector<const Monitor *> tables) {
  std::erase_if(tables, [&](const Monitor *own) { return own->ofObservations() != (number == 0); });
  if (tables.empty())
    return;
  runtime::FieldWriter file(fmt::format("{}table{}.txt", stem, number), ' ');
  for (const Monitor *monitor : tables)
    for (std::size_t k = 0; const double value : monitor->table(number == 0 ? 0 : number - 1)) {
      file.text(monitor->elements[k++]);
      file.number(value, "NaN");
      file.endRow();
    }
  file.close();
}

/// The array that a monitor's elements fill, in which undefined ones leave gaps.
struct Box {
  std::vector<std::int64_t> extents;
  std::vector<std::int64_t> places;
  std::int64_t size = 1;

  Box(const ir::Program &program, const Monitor &monitor) : places(monitor.elements.size()) {
    if (monitor.ofObservations()) {
      std::iota(places.begin(), places.end(), 0);
      extents = {size = std::ssize(places)};
      return;
    }
    const ir::Array &array = program.arrayOf(monitor.cells[0]);
    const bool whole = monitor.name == array.name;
    for (std::int64_t stride = 1; const std::int64_t extent : array.extents) {
      const auto indexOf = [&](ir::Cell cell) { return (cell - array.base) / stride % extent; };
      const auto [least, most] = std::ranges::minmax(monitor.cells, {}, indexOf);
      const std::int64_t first = whole ? 0 : indexOf(least);
      const std::int64_t length = whole ? extent : indexOf(most) - first + 1;
      for (std::size_t k = 0; k < places.size(); ++k)
        places[k] += size * (indexOf(monitor.cells[k]) - first);
      if (whole || length > 1)
        extents.push_back(length);
      size *= length;
      stride *= extent;
    }
    if (extents.empty())
      extents = {1};
  }
};

/// An R array over the elements, then any iterations, then any chains.
std::string rArrayOf(const CompiledModel &model, const Monitor &monitor) {
  Box box(model.program(), monitor);
  const bool traced = monitor.type == "trace";
  const std::int64_t length = traced ? monitor.count : 1;
  const std::size_t chains = monitor.ofObservations() ? 1 : model.chainCount();
  std::vector<double> values(box.size * length * chains, NAN);
  for (std::size_t chain = 0; chain < chains; ++chain) {
    const std::vector<double> table = traced ? std::vector<double>() : monitor.table(chain);
    for (std::size_t k = 0; k < box.places.size(); ++k)
      for (std::int64_t draw = 0; draw < length; ++draw)
        values[box.places[k] + box.size * (draw + length * chain)] =
            traced ? monitor.traces[k].chains[chain][draw] : table[k];
  }
  std::vector<std::string_view> axes(box.extents.size());
  if (traced) {
    box.extents.push_back(length);
    axes.emplace_back("iteration");
  }
  if (!monitor.ofObservations()) {
    box.extents.push_back(static_cast<std::int64_t>(chains));
    axes.emplace_back("chain");
  }
  return fmt::format(R"(structure({}, .Dim = structure(c({}L), .Names = c("{}"))))",
                     rVector(values), fmt::join(box.extents, "L,"), fmt::join(axes, "\",\""));
}

} // namespace

void showGraph(Workspace &workspace) {
  const ir::Program &program = workspace.compiled().program();
  std::map<int, std::vector<bool>> isObserved;
  for (const ir::Density &plate : observedDensities(program)) {
    const int array = program.origins[plate.origin].array;
    std::vector<bool> &nodes = isObserved[array];
    nodes.resize(program.arrays[array].size());
    for (std::int64_t k = 0; k < plate.count; ++k)
      nodes[plate.node.wholeAt(k)] = true;
  }
  std::int64_t observed = 0, unobserved = 0, all = 0;
  for (const auto &[array, nodes] : isObserved)
    observed += std::count(nodes.begin(), nodes.end(), true);
  for (ir::Cell cell = 0; cell < program.cellCount(); ++cell)
    if (program.roles[cell] >= ir::Role::Parameter && program.leaders[cell] == cell)
      ++unobserved;
  for (const ir::Array &array : program.arrays)
    if (!array.name.empty())
      all += array.size() - std::ranges::count(program.rolesOf(array), ir::Role::Undefined);
  workspace.say("Graph information:");
  workspace.say(fmt::format("   Observed stochastic nodes: {}", observed));
  workspace.say(fmt::format("   Unobserved stochastic nodes: {}", unobserved));
  workspace.say(fmt::format("   Total graph size: {}", all));
}

void writeData(const Workspace &workspace, const Command &command) {
  Dataset data = workspace.study.data;
  if (workspace.model) {
    const Study &study = workspace.model->study;
    data = withDataBlock(study.file, study.data, study.binding.dialect.value_or(Dialect::Jags),
                         study.binding.seed);
  }
  runtime::writeText(command.subject, rDump(data.arrays));
}

void writeJagsCoda(Workspace &workspace, const Command &command) {
  CompiledModel &model = workspace.compiled();
  std::vector<Trace> traces = findTraces(model, command.subject, "trace");
  const std::vector<const Monitor *> tables = findTables(model, command.subject);
  if (traces.empty() && tables.empty()) {
    workspace.warnings.emplace_back(problem::kNoMonitors, command.range, command.subject);
    return;
  }
  const std::string stem = command.stem.value_or("CODA");
  const auto pooled = std::ranges::stable_partition(
      traces, [](const Trace &trace) { return !trace.monitor->ofObservations(); });
  writeTraces(stem + "index.txt", stem + "chain", 1, {traces.begin(), pooled.begin()}, ' ');
  writeTraces(stem + "index0.txt", stem + "chain", 0, pooled, ' ');
  for (std::size_t number = 0; number <= model.chainCount(); ++number)
    writeTable(stem, number, tables);
  workspace.pronounce(judgeDraws(model, traces, tables));
}

void writeMonitors(Workspace &workspace, const Command &command) {
  CompiledModel &model = workspace.compiled();
  std::vector<const Monitor *> monitors;
  std::vector<std::string> entries;
  for (const Monitor &monitor : model.monitors())
    if (monitor.type == command.type && monitor.count > 0) {
      monitors.push_back(&monitor);
      entries.push_back(fmt::format("\"{}\" = {}", monitor.name, rArrayOf(model, monitor)));
    }
  runtime::writeText(command.subject,
                     fmt::format("`{}` <- list({})\n", command.type, fmt::join(entries, ",\n")));
  if (monitors.empty())
    workspace.warnings.emplace_back(problem::kNoMonitors, command.range, "*");
  else
    workspace.pronounce(judgeDraws(model, findTraces(model, "*", command.type), monitors));
}

} // namespace lacewing::script
