#include "compiler/cli/Commands.h"

#include "compiler/codegen/Assemble.h"
#include "compiler/codegen/InlaKernels.h"
#include "compiler/driver/FitText.h"
#include "compiler/driver/Fitter.h"
#include "compiler/driver/Inits.h"
#include "compiler/driver/InlaRoute.h"
#include "compiler/ir/Printer.h"
#include "compiler/plan/Explain.h"

namespace lacewing {

Study readInputs(Invocation &invocation, Recipe &recipe, Warnings &warnings) {
  recipe = {invocation.arguments, {std::filesystem::current_path()}};
  const ReadInput read = std::bind_front(&Recipe::record, &recipe);
  Study study = readStudy(invocation.model, read, warnings);
  invocation.fit.inits = readInits(invocation.model, read, warnings);
  return study;
}

Fit::Codings showCodings(const ir::Program &program, const Dataset &data) {
  Fit::Codings codings = findCodings(program, data);
  fmt::print(stderr, "{}", describeCodings(codings));
  return codings;
}

void printFit(const Fit &fit) {
  for (const std::string &note : fit.notes)
    fmt::print(stderr, "note: {}\n", printable(note));
  fmt::print("{}{}", describeSummaries(fit), describeOutcome(fit));
}

ExitStatus checkCommand(Invocation &invocation, Warnings &warnings) {
  Recipe recipe;
  const Study study = readInputs(invocation, recipe, warnings);
  const ir::Program program = compileFor(study, invocation.fit, warnings);
  showCodings(program, study.data);
  const Dependence dependence(program);
  std::vector<double> given;
  for (const Dataset &inits : invocation.fit.inits)
    given = placeInits(program, inits, warnings);
  static_cast<void>(
      Starts(dependence).find(program.values.size(), {invocation.fit.seed, 0}, given, false));
  return ExitStatus::Fitted;
}

std::string explainStudy(const Study &study, const Invocation &invocation, Warnings &warnings) {
  using Emit = Invocation::Emit;
  if (invocation.emit == Emit::Ast)
    return ast::print(study.file);
  ir::Program program = compileFor(study, invocation.fit, warnings);
  showCodings(program, study.data);
  flushWarnings(warnings);
  if (invocation.emit == Emit::Ir)
    return print(program);
  const Analysed analysed(program, invocation.fit);
  const Plan plan = makePlan(analysed.dependence, invocation.fit.plan);
  if (invocation.emit == Emit::Plan)
    return explain(analysed.dependence, plan) + explainSparsity(analysed, plan);
  Jit jit;
  Workshop workshop(analysed.dependence, jit);
  if (const auto *field = std::get_if<LatentField>(&plan.inla))
    static_cast<void>(assembleInla(workshop, *field, analysed.monitored));
  else
    static_cast<void>(assembleChain(workshop, plan, analysed.monitored));
  return invocation.emit == Emit::Llvm ? jit.llvmText() : jit.assemblyText();
}

ExitStatus explainCommand(Invocation &invocation, Warnings &warnings) {
  Recipe recipe;
  fmt::print("{}", explainStudy(readInputs(invocation, recipe, warnings), invocation, warnings));
  return ExitStatus::Fitted;
}

} // namespace lacewing
