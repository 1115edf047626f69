#include "compiler/script/Divergences.h"

#include "compiler/analysis/Observations.h"
#include "compiler/posterior/Problems.h"
#include "compiler/posterior/Replicates.h"

#include <cmath>

namespace lacewing::script {
namespace {

using ir::Cell;

/// By the name of a replicate and an offset in it, the observation that starts there.
using Replicated = std::map<std::string, std::map<std::int64_t, std::size_t>>;

Study withBlankReplicates(Study study, const ir::Program &program, const Replicated &replicated) {
  study.file = withTwins(std::move(study.file), study.data, [&](const ast::Relation &relation) {
    return replicated.contains(replicateOf(relation.target.name))
               ? std::vector{replicating(relation)}
               : std::vector<ast::Relation>();
  });
  // Missing data give each replicate the shape of its variable.
  for (const ir::Array &array : program.arrays)
    if (const std::string name = replicateOf(array.name); replicated.contains(name))
      study.data.arrays[name] = {array.extents, std::vector<double>(array.size(), NAN)};
  return study;
}

} // namespace

Divergences::Divergences(const Study &study, const ir::Program &program,
                         const Likelihood &likelihood, const JointDraws &layout, std::uint64_t seed)
    : observationCount(likelihood.observations.size()) {
  Replicated replicated;
  for (std::size_t k = 0; k < observationCount; ++k)
    if (const auto [array, offset] = likelihood.observations[k];
        program.rolesOf(program.arrays[array])[offset] == ir::Role::Data)
      replicated[replicateOf(program.arrays[array].name)][offset] = k;
  const Study twinned = withBlankReplicates(study, program, replicated);

  // A replicate is simulated in one binding, and keeps its density in another.
  const ir::Program simulated = compileAgain(twinned);
  Needs needs{.observations = true};
  JointDraws both;
  std::vector<Cell> cells;
  for (const auto &[name, observations] : replicated) {
    needs.sampled.insert(name);
    const ir::Array &array = *simulated.findArray(name);
    std::vector<std::int64_t> &offsets = both.variables.emplace_back(name).offsets;
    for (Cell cell = array.base; cell < array.base + array.size(); ++cell) {
      if (!observations.contains(simulated.leaders[cell] - array.base))
        continue;
      if (simulated.roles[cell] != ir::Role::Predictive)
        Diagnostic(problem::kNoCriteria, {},
                   fmt::format("pD and popt need `{}`, which cannot be simulated", name))
            .raise();
      cells.push_back(cell);
      offsets.push_back(cell - array.base);
    }
  }
  simulation.emplace(simulated, cells, layout, seed);

  ir::Program weighed = compileAgain(twinned, needs);
  std::vector<ir::Density> plates = weighed.observations.value_or(std::vector<ir::Density>());
  std::erase_if(plates, [&](const ir::Density &plate) {
    return !replicated.contains(weighed.arrays[weighed.origins[plate.origin].array].name);
  });
  for (ir::Density &plate : plates)
    plate.value = plate.guarded();
  const Likelihood scores = addLogDensities(weighed, plates);
  cells.clear();
  for (std::size_t k = 0; const auto [array, offset] : scores.observations) {
    if (const auto &observations = replicated.at(weighed.arrays[array].name);
        observations.contains(offset)) {
      scored.push_back(observations.at(offset));
      cells.push_back(scores.cells[k]);
    }
    ++k;
  }
  std::ranges::copy(layout.variables, std::back_inserter(both.variables));
  scoring.emplace(weighed, cells, both);
}

std::vector<double> Divergences::between(std::span<const double> a, std::span<const double> b,
                                         std::uint64_t stream) {
  std::vector<double> divergences(observationCount);
  for (const auto &[own, other] : {std::pair(a, b), std::pair(b, a)}) {
    const std::span<const double> replicates = simulation->at(own, stream);
    addScores(replicates, own, 0.5, divergences);
    addScores(replicates, other, -0.5, divergences);
  }
  return divergences;
}

void Divergences::addScores(std::span<const double> replicates, std::span<const double> draw,
                            double weight, std::span<double> sums) {
  input.assign(replicates.begin(), replicates.end());
  input.insert(input.end(), draw.begin(), draw.end());
  const std::span<const double> scores = scoring->at(input, 0);
  for (std::size_t k = 0; k < scores.size(); ++k)
    sums[scored[k]] += weight * scores[k];
}

} // namespace lacewing::script
