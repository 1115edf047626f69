#include "compiler/driver/InlaRoute.h"

#include "compiler/codegen/InlaKernels.h"
#include "compiler/driver/Verdict.h"
#include "compiler/ir/Interpreter.h"
#include "compiler/scrutiny/Impropriety.h"
#include "compiler/scrutiny/Ridges.h"

#include <fmt/core.h>

namespace lacewing {
namespace {

Verdict judgeInla(double error) {
  if (!(error <= runtime::kMostInlaError))
    return distrust({fmt::format("INLA may be off by {:.2f} posterior sd", error),
                     "use --method auto or mcmc"});
  return {true,
          fmt::format("INLA passed its check: the estimated error is {:.3f} posterior sd.", error)};
}

/// Empty, with a note, if the criteria cannot be had.
std::vector<ObservedPlate> wantedObservations(const Dependence &dependence,
                                              const LatentField &field,
                                              std::vector<std::string> &notes) {

  auto found = findObservations(dependence, field.unknowns);
  if (auto *plates = std::get_if<std::vector<ObservedPlate>>(&found))
    return std::move(*plates);
  notes.push_back("there are no criteria, as " + std::get<Declined>(found).reason);
  return {};
}

std::vector<std::string> namesOfNodes(const ir::Program &program,
                                      std::span<const ObservedPlate> plates) {
  std::vector<std::string> names;
  for (const ObservedPlate &plate : plates)
    for (std::int64_t k = 0; k < plate.density.count; ++k)
      names.push_back(program.arrays[program.origins[plate.density.origin].array].elementName(
          plate.density.node.wholeAt(k)));
  return names;
}

std::string describeSparsity(const runtime::InlaModel &model) {
  const runtime::FieldStructure &field = *model.latent.field;
  const runtime::SparsePattern::Counts counts = field.pattern.counts();
  const std::size_t sums = field.model.sums.size();
  return fmt::format(
      "the precision of INLA's field: order {}, {} entries on or below the diagonal, "
      "{} dense rows; {} entries in its factor{}\n",
      field.pattern.size(), counts.entries, counts.border, counts.factor,
      sums == 0
          ? ""
          : fmt::format("; {} held at zero", sums == 1 ? "1 sum" : fmt::format("{} sums", sums)));
}

} // namespace

std::string explainSparsity(const Analysed &analysed, const Plan &plan) {
  const auto *field = std::get_if<LatentField>(&plan.inla);
  if (!field)
    return "";
  ir::Interpreter neverRun;
  Workshop workshop(analysed.dependence, neverRun);
  return describeSparsity(assembleInla(workshop, *field, analysed.monitored));
}

std::optional<std::vector<runtime::Summary>> fitByInla(const FitInProgress &progress,
                                                       const LatentField &field) {
  const auto &[analysed, options, watch, jit, fit, start, time] = progress;
  const bool insist = options.plan.method == Method::Inla;
  const std::vector<ObservedPlate> observations =
      options.criteria ? wantedObservations(analysed.dependence, field, fit.notes)
                       : std::vector<ObservedPlate>();
  Workshop workshop(analysed.dependence, jit);
  const runtime::InlaModel model = assembleInla(workshop, field, analysed.monitored, observations);
  fit.plan += describeSparsity(model);
  jit.finish();
  time("compile");
  runtime::State state = start(workshop);
  const std::optional<Fault> improper = findImpropriety(analysed.dependence, state.cells());
  time("start");
  if (improper && !insist)
    return std::nullopt;
  auto outcome = fitInla(model, state, {options.strategy, !insist, options.threads}, watch);
  time("inla");
  auto *result = std::get_if<runtime::InlaFit>(&outcome);
  std::vector<runtime::Summary> summaries;
  const bool accurate = result && result->error <= runtime::kMostInlaError;
  // INLA leaves typical values in the state.
  const std::optional<Fault> tight =
      accurate ? findTightTrick(analysed.dependence, analysed.tricks, state.cells()) : std::nullopt;
  if (result && (insist || (accurate && !tight))) {
    fit.method = Method::Inla;
    fit.verdict = judgeInla(result->error);
    fit.inla = {std::move(*result), namesOfNodes(analysed.dependence.program, observations)};
    for (const runtime::Marginal &marginal : fit.inla.fit.marginals)
      summaries.push_back(marginal.summary);
    for (const std::optional<Fault> &fault :
         {findRidge(analysed.dependence, analysed.monitored, summaries, state.cells()), tight,
          improper})
      if (fault)
        fit.verdict = distrust(*fault);
    return summaries;
  }
  std::string why = result
                        ? fmt::format("its estimated error is {:.2f} posterior sd", result->error)
                        : std::get<runtime::InlaFailure>(outcome).reason;
  if (tight)
    why = "only draws can show that a trick's constant is large enough";
  if (!insist && !watch.mustStop()) {
    fit.notes.push_back(
        fmt::format("INLA was tried first, but {}; this fit is by exact MCMC", why));
    return std::nullopt;
  }
  fit.method = Method::Inla;
  fit.verdict =
      improper ? distrust(*improper) : Verdict{false, fmt::format("INLA gave no result: {}.", why)};
  return summaries;
}

} // namespace lacewing
