#include "compiler/driver/Analysed.h"

#include "compiler/driver/Monitors.h"
#include "compiler/driver/Pipeline.h"

#include <fmt/format.h>

namespace lacewing {

ir::Program compileFor(const Study &study, const FitOptions &options, Warnings &warnings) {
  Needs needs{options.criteria, options.criteria && options.plan.method != Method::Mcmc};
  for (const std::string &list : options.monitors)
    needs.observations |= list.find("deviance") != std::string::npos;
  for (const auto &[name, kind] : options.plan.samplers)
    needs.sampled.insert(name);
  return compileProgram(study.file, study.data, study.binding, warnings, needs);
}

Analysed::Analysed(ir::Program &program, const FitOptions &options)
    : monitored(options.monitors.empty()
                    ? defaultMonitors(Dependence(program), options.everyNode)
                    : namedMonitors(program, fmt::to_string(fmt::join(options.monitors, ",")))),
      tricks(liftTricks(program)), dependence(specialiseProgram(program, monitored)) {}

} // namespace lacewing
