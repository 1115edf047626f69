#include "compiler/analysis/Likelihood.h"

#include "compiler/analysis/Censoring.h"
#include "compiler/analysis/Observations.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace lacewing {
namespace {

using namespace ir;

/// Returns the first of the new cells.
Cell addComputedArray(Program &program, std::string name, std::int64_t count) {
  const Cell base =
      program.giveCells(program.arrays.emplace_back(Array{std::move(name),
                                                          {count},
                                                          -1,
                                                          std::vector<double>(count, NAN),
                                                          std::vector(count, Role::Computed)}));
  program.bounds.lower.resize(program.cellCount(), -INFINITY);
  program.bounds.upper.resize(program.cellCount(), INFINITY);
  return base;
}

/// Returns the first of the new cells, which hold the sum of each list.
Cell addSums(Program &program, int origin, CellLists lists) {
  static const runtime::Intrinsic kSum{
      "sum",
      {1},
      runtime::Intrinsic::Shape::Scalar,
      false,
      [](runtime::Intrinsic::Operands in, std::span<double> out, runtime::Random &) {
        out[0] = std::accumulate(in[0].begin(), in[0].end(), 0.0);
      }};
  const auto count = std::ssize(lists);
  const Cell first = addComputedArray(program, "", count);
  runtime::Block block{&kSum, {std::move(lists)}, {}};
  for (Cell cell = first; cell < first + count; ++cell)
    block.results.add({&cell, 1});
  program.computations.push_back({.origin = origin,
                                  .count = count,
                                  .block = std::make_shared<const runtime::Block>(std::move(block)),
                                  .stored = true});
  return first;
}

std::string findFault(const Program &integrated) {
  for (const Unknown &unknown : integrated.unknowns) {
    const Origin &origin = integrated.origins[unknown.origin];
    if (origin.partlyObserved)
      return fmt::format("`{}` is only partly observed", origin.target);
    if (origin.censored)
      return fmt::format("`{}` is censored, and the probability of its interval is not at hand",
                         origin.target);
  }
  return "";
}

} // namespace

Cell addComputedPlate(Program &program, int origin, std::int64_t count, const Expr &value) {
  const Cell first = addComputedArray(program, "", count);
  program.computations.push_back({origin, count, sequence(count, first), value});
  return first;
}

Likelihood addLogDensities(Program &program, std::span<const Density> plates) {
  Likelihood likelihood;
  struct Term {
    std::pair<int, std::int64_t> node;
    Cell cell;
  };
  std::vector<Term> terms;
  for (const Density &plate : plates) {
    const Cell first = addComputedPlate(program, plate.origin, plate.count, plate.value);
    for (std::int32_t k = 0; k < plate.count; ++k)
      terms.push_back({{program.origins[plate.origin].array, plate.node.wholeAt(k)}, first + k});
  }
  std::ranges::stable_sort(terms, {}, &Term::node);

  CellLists sums;
  std::vector<std::size_t> summed;
  std::vector<Cell> cells;
  for (std::size_t k = 0; k < terms.size(); ++k) {
    cells.push_back(terms[k].cell);
    if (k + 1 < terms.size() && terms[k + 1].node == terms[k].node)
      continue;
    if (cells.size() > 1) {
      sums.add(cells);
      summed.push_back(likelihood.cells.size());
    }
    likelihood.observations.push_back({terms[k].node.first, terms[k].node.second});
    likelihood.cells.push_back(cells[0]);
    cells.clear();
  }
  if (!summed.empty()) {
    Cell next = addSums(program, program.computations.back().origin, std::move(sums));
    for (const std::size_t observation : summed)
      likelihood.cells[observation] = next++;
  }
  return likelihood;
}

Likelihood addLikelihood(Program &program) {
  // In a copy, since the program itself may have to sample censored values that are monitored.
  Program integrated = program;
  integrateCensored(integrated, {});
  Likelihood likelihood = addLogDensities(program, observedDensities(integrated));
  likelihood.fault = findFault(integrated);
  return likelihood;
}

void addDeviance(Program &program) {
  CellLists all;
  all.add(addLikelihood(program).cells);
  const int origin = static_cast<int>(program.origins.size());
  const Cell sum = addSums(program, origin, std::move(all));
  const Cell deviance = addComputedArray(program, "deviance", 1);
  program.origins.push_back(
      {.array = static_cast<int>(program.arrays.size()) - 1, .target = "deviance", .hidden = true});
  program.computations.push_back({origin, 1, deviance, -2.0 * load(sum)});
}

} // namespace lacewing
