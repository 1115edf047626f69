#include "compiler/plan/ExplainInla.h"

#include "compiler/plan/Explain.h"

#include <fmt/core.h>

namespace lacewing {

using namespace ir;

std::string explainInla(const Dependence &dependence, const LatentField &field) {
  const Program &program = dependence.program;
  UnknownSet hyperparameters;
  for (const auto &[unknown, why] : field.excluded)
    hyperparameters.insert(unknown);
  std::string text = fmt::format("  latent Gaussian field: {} ({})\n  hyperparameters: {}\n",
                                 namesOf(program, field.unknowns), countOf(program, field.unknowns),
                                 namesOf(program, hyperparameters));
  std::set<std::string> likelihoods;
  for (const FieldTerm &term : field.terms)
    if (term.curved)
      likelihoods.insert(dependence.describe(program.densities[term.density]));
  for (const std::string &likelihood : likelihoods)
    text += fmt::format("  {} is log-concave in one linear predictor\n", likelihood);
  return text + reductions(dependence, field.unknowns);
}

} // namespace lacewing
