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
  std::map<std::string, bool> concave;
  for (const FieldTerm &term : field.terms)
    if (term.curved)
      concave.try_emplace(dependence.describe(program.densities[term.density]), true)
          .first->second &= term.concave;
  for (const auto &[likelihood, known] : concave)
    text +=
        fmt::format("  {} is {} in one linear predictor{}\n", likelihood,
                    known ? "log-concave" : "smooth", known ? "" : ", and may give several modes");
  return text + reductions(dependence, field.unknowns);
}

} // namespace lacewing
