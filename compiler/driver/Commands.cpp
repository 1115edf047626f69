#include "compiler/driver/Commands.h"

#include "compiler/codegen/Assemble.h"
#include "compiler/codegen/InlaKernels.h"
#include "compiler/codegen/Jit.h"
#include "compiler/driver/FitFolder.h"
#include "compiler/driver/Inits.h"
#include "compiler/driver/InlaRoute.h"
#include "compiler/driver/Starts.h"
#include "compiler/driver/Stopwatch.h"
#include "compiler/ir/Printer.h"
#include "compiler/plan/Explain.h"
#include "runtime/output/ProgressBar.h"

#include <algorithm>
#include <csignal>
#include <utility>

namespace lacewing {
namespace {

std::atomic<bool> interrupted = false;

/// The first Ctrl-C ends the fit with what it has; a second ends the program.
void catchInterrupt() {
  std::signal(SIGINT, [](int) {
    interrupted = true;
    std::signal(SIGINT, SIG_DFL);
  });
}

/// Text from a data file, without anything that a terminal would act on.
std::string printable(std::string_view text) {
  std::string shown = validUtf8(text);
  std::ranges::replace_if(shown, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  return shown;
}

Fit::Codings showCodings(const ir::Program &program, const Dataset &data) {
  constexpr std::size_t kMostShown = 12;
  Fit::Codings codings;
  for (const auto &[name, array] : data.arrays) {
    if (array.labels.empty() || !program.findArray(name))
      continue;
    codings[name] = array.labels;
    std::string codes;
    for (std::size_t k = 0; k < std::min(array.labels.size(), kMostShown); ++k)
      codes += fmt::format("{}{} = {}", k > 0 ? ", " : "", k + 1, printable(array.labels[k]));
    fmt::print(stderr, "note: `{}` is coded {}{}\n", name, codes,
               array.labels.size() > kMostShown
                   ? fmt::format(", and so on up to {}", array.labels.size())
                   : "");
  }
  return codings;
}

ir::Program load(Invocation &invocation, Warnings &warnings, std::map<std::string, double> &seconds,
                 Fit::Codings &codings) {
  Stopwatch stopwatch;
  const Dataset data = readDataset(invocation.model, warnings);
  for (const std::filesystem::path &path : invocation.inits)
    readData(readSource(path), invocation.fit.inits.emplace_back(), warnings,
             invocation.model.order);
  seconds["read"] = stopwatch.lap();
  const ast::File file = readModel(invocation.model, data);
  seconds["parse"] = stopwatch.lap();
  ir::Program program =
      compileProgram(file, data, invocation.model.binding, warnings, invocation.criteria);
  seconds["bind"] = stopwatch.lap();
  codings = showCodings(program, data);
  return program;
}

ir::Program load(Invocation &invocation, Warnings &warnings) {
  std::map<std::string, double> unused;
  Fit::Codings codings;
  return load(invocation, warnings, unused, codings);
}

} // namespace

void flushWarnings(Warnings &warnings) {
  for (const Diagnostic &warning : std::exchange(warnings, {}))
    fmt::print(stderr, "{}", render(warning, "warning"));
}

ExitStatus runCommand(Invocation &invocation, Warnings &warnings) {
  runtime::ProgressBar bar;
  runtime::Watch watch{[&](std::string_view stage, double fraction) {
                         flushWarnings(warnings);
                         bar.show(stage, fraction);
                       },
                       &interrupted};
  if (invocation.maxSeconds)
    watch.deadline =
        std::chrono::steady_clock::now() +
        std::chrono::milliseconds(static_cast<std::int64_t>(1000 * *invocation.maxSeconds));
  std::map<std::string, double> seconds;
  Fit::Codings codings;
  ir::Program program = load(invocation, warnings, seconds, codings);
  if (invocation.out)
    prepareFolder(*invocation.out, invocation.overwrite);
  catchInterrupt();
  Fit fit = fitModel(program, invocation.fit, watch, warnings);
  fit.seconds.merge(seconds);
  fit.codings = std::move(codings);
  bar.clear();
  flushWarnings(warnings);

  if (invocation.criteria && fit.method == Method::Mcmc)
    fit.notes.emplace_back("there are no criteria, as only INLA gives them");
  for (const std::string &note : fit.notes)
    fmt::print(stderr, "note: {}\n", note);
  const bool mcmc = fit.method == Method::Mcmc;
  std::vector<runtime::NamedSummary> rows = fit.summaries;
  for (std::size_t k = 0; k < rows.size(); ++k)
    if (!fit.labels[k].empty())
      rows[k].name += " " + printable(fit.labels[k]);
  if (!rows.empty())
    fmt::print("{}\n", runtime::formatTable(rows, mcmc));
  if (mcmc && !fit.summaries.empty())
    fmt::print("MCMC: {} chains of {} draws{}{}, seed {}\n", fit.draws.size(),
               fit.draws[0][0].size(), fit.thin > 1 ? fmt::format(", thinned by {}", fit.thin) : "",
               fit.invalidProposals > 0
                   ? fmt::format(", {} invalid proposals rejected", fit.invalidProposals)
                   : "",
               invocation.fit.seed);
  else if (!mcmc)
    fmt::print("{}INLA, seed {}\n", fit.inla.text(), invocation.fit.seed);
  fmt::print("{}\n", fit.verdict.text);
  if (invocation.out)
    writeFit(*invocation.out, fit, invocation.fit.seed);
  if (interrupted)
    return ExitStatus::Interrupted;
  return fit.verdict.trusted ? ExitStatus::Fitted : ExitStatus::Untrusted;
}

ExitStatus checkCommand(Invocation &invocation, Warnings &warnings) {
  ir::Program program = load(invocation, warnings);
  const Dependence dependence(program);
  std::vector<double> given;
  for (const Dataset &inits : invocation.fit.inits)
    given = placeInits(program, inits, warnings);
  static_cast<void>(
      Starts(dependence).find(program.values.size(), {invocation.fit.seed, 0}, given, false));
  return ExitStatus::Fitted;
}

ExitStatus explainCommand(Invocation &invocation, Warnings &warnings) {
  using Emit = Invocation::Emit;
  if (invocation.emit == Emit::Ast) {
    fmt::print("{}",
               ast::print(readModel(invocation.model, readDataset(invocation.model, warnings))));
    return ExitStatus::Fitted;
  }
  ir::Program program = load(invocation, warnings);
  flushWarnings(warnings);
  if (invocation.emit == Emit::Ir) {
    fmt::print("{}", print(program));
    return ExitStatus::Fitted;
  }
  const Analysed analysed(program, invocation.fit);
  const Plan plan = makePlan(analysed.dependence, invocation.fit.plan);
  if (invocation.emit == Emit::Plan) {
    fmt::print("{}{}", explain(analysed.dependence, plan), explainSparsity(analysed, plan));
    return ExitStatus::Fitted;
  }
  Jit jit;
  Workshop workshop(analysed.dependence, jit);
  if (const auto *field = std::get_if<LatentField>(&plan.inla))
    static_cast<void>(assembleInla(workshop, *field, analysed.monitored));
  else
    static_cast<void>(assembleChain(workshop, plan, analysed.monitored));
  fmt::print("{}", invocation.emit == Emit::Llvm ? jit.llvmText() : jit.assemblyText());
  return ExitStatus::Fitted;
}

} // namespace lacewing
