#include "compiler/driver/Pipeline.h"

#include "compiler/analysis/Censoring.h"
#include "compiler/analysis/Observations.h"
#include "compiler/analysis/Sufficiency.h"
#include "compiler/bind/Bounds.h"
#include "compiler/bind/Evidence.h"
#include "compiler/bind/Inline.h"
#include "compiler/bind/Solvers.h"
#include "compiler/driver/Problems.h"
#include "compiler/ir/Model.h"
#include "compiler/ir/Verifier.h"

#include <fmt/format.h>

namespace lacewing {
namespace {

/// A misspelt response would otherwise leave the model quietly unobserved.
void warnOfUnusedData(const ast::File &file, const Dataset &data, Warnings &warnings) {
  std::set<std::string> used;
  for (const auto *block : {&file.data, &file.model})
    for (const ir::Relation &relation : ir::flatten(*block)) {
      used.insert(relation.target.name);
      used.merge(relation.shapeNames());
      used.merge(relation.valueNames());
    }
  for (const ast::Expr &declaration : file.declarations)
    ir::forEachExpr(declaration, [&](const ast::Expr &expr) { used.insert(expr.name); });
  std::vector<std::string> unused;
  for (const auto &[name, array] : data.arrays)
    if (!used.contains(name))
      unused.push_back(name);
  constexpr std::size_t kMostNames = 50;
  const std::span shown = std::span(unused).first(std::min(unused.size(), kMostNames));
  const std::size_t more = unused.size() - shown.size();
  if (!unused.empty())
    warnings.emplace_back(problem::kUnusedData, SourceRange{},
                          fmt::format("the data `{}`{}", fmt::join(shown, "`, `"),
                                      more > 0 ? fmt::format(" and {} more", more) : ""));
}

/// JAGS stops if a stochastic index leaves its array. Here it gives zero density, which truncates a
/// prior.
void warnOfWideIndices(const ir::Program &program, Warnings &warnings) {
  std::set<int> warned;
  const auto check = [&](const auto &plate) {
    for (const ir::Expr &node : nodesOf(plate.roots(), ir::Op::Subscript))
      if (const ir::Range &index = node[0]->range;
          index.finite && (index.lower < 1 || index.upper > node[1]->constant) &&
          warned.insert(plate.origin).second)
        warnings.emplace_back(problem::kWideIndex, program.origins[plate.origin].range, index.lower,
                              index.upper, node[1]->constant);
  };
  std::ranges::for_each(program.densities, check);
  std::ranges::for_each(program.computations, check);
}

/// A node that no data inform would otherwise be simulated, whatever sampler is asked for.
void keepInChain(ir::Program &program, const std::set<std::string> &names) {
  for (ir::Density &density : program.densities)
    density.evidence |= names.contains(program.arrays[program.origins[density.origin].array].name);
}

} // namespace

ir::Program compileProgram(const ast::File &file, const Dataset &data, const BindOptions &options,
                           Warnings &warnings, const Needs &needs) {
  warnOfUnusedData(file, data, warnings);
  ir::Program program = needs.distributionFunctions
                            ? bindModel(withDistributionFunctions(file, data), data, options)
                            : bindModel(file, data, options);
  if (needs.observations)
    program.observations.emplace();
  if (const auto mutual = std::ranges::find_if(program.origins, &ir::Origin::undirected);
      mutual != program.origins.end())
    warnings.emplace_back(problem::kUndirected, mutual->range, mutual->target);
  storeSolverCoefficients(program);
  inlineComputations(program);
  keepInChain(program, needs.sampled);
  separatePredictive(program);
  if (needs.asWritten) {
    attachSolverBodies(program);
    return program;
  }
  // After those two, so that a bound is seen through a node that only renames a parameter, and a
  // node that informs nothing puts no bound on its parents.
  absorbBounds(program);
  warnOfWideIndices(program, warnings);
  attachSolverBodies(program);
  // Last: it needs whole terms, and logarithms that ranges have split.
  reduceToSufficientStatistics(program);
  verify(program);
  return program;
}

const ir::Program &specialiseProgram(ir::Program &program, std::span<const ir::Cell> monitored) {
  integrateCensored(program, monitored);
  verify(program);
  return program;
}

} // namespace lacewing
