#include "compiler/posterior/Redraw.h"

#include "compiler/driver/Fitter.h"
#include "compiler/posterior/Evaluation.h"

#include <unordered_map>

namespace lacewing {

Drawn redraw(const Study &study, FitOptions options, const runtime::Watch &watch) {
  options.plan.method = Method::Mcmc;
  options.keepJoint = true;
  Warnings seen;
  Fitter fitter(compileFor(study, options, seen), options, seen);
  fitter.run(watch);
  JointDraws joint = fitter.jointDraws();
  return {fitter.takeResult(), std::move(joint)};
}

std::optional<JointDraws> jointFromMonitors(const Study &study, const Fit &fit,
                                            const std::function<void()> &loadDraws) {
  if (fit.method != Method::Mcmc)
    return std::nullopt;
  std::unordered_map<std::string_view, std::size_t> monitors;
  for (std::size_t k = 0; k < fit.summaries.size(); ++k)
    monitors[fit.summaries[k].name] = k;
  ir::Program program = compileAgain(study);
  specialiseProgram(program, {});
  JointDraws joint;
  std::vector<std::size_t> columns;
  for (const ir::Unknown &unknown : program.unknowns) {
    const ir::Array &array = program.arrayOf(unknown.members.cells[0]);
    joint.variables.push_back({array.name});
    for (const ir::Cell cell : unknown.members.cells) {
      const auto monitor = monitors.find(array.elementName(cell - array.base));
      if (monitor == monitors.end())
        return std::nullopt;
      joint.variables.back().offsets.push_back(cell - array.base);
      columns.push_back(monitor->second);
    }
  }
  loadDraws();
  for (const std::vector<std::vector<double>> &chain : fit.draws) {
    auto &draws = joint.chains.emplace_back(fit.length, std::vector<double>(columns.size()));
    for (std::size_t j = 0; j < columns.size(); ++j)
      for (std::size_t k = 0; k < draws.size(); ++k)
        draws[k][j] = chain[columns[j]][k];
  }
  return joint;
}

} // namespace lacewing
