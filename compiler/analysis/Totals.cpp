#include "compiler/analysis/Totals.h"

#include "compiler/analysis/Terms.h"
#include "compiler/bind/Problems.h"

#include <algorithm>
#include <map>

namespace lacewing {
namespace {

using namespace ir;

/// The difference that a condition sets to zero, if it is an equality.
std::optional<Expr> equalityIn(const Expr &condition) {
  if (condition.is(Op::Equal))
    return condition[0] - condition[1];
  if (condition.is(Op::LessEqual) && condition[0].is(Op::Abs) && condition[1]->range.upper <= 1e-6)
    return condition[0][0];
  return std::nullopt;
}

/// One instance of an expression as a constant plus multiples of parameters, seen through stored
/// sums.
struct LinearForm {
  const Dependence &dependence;
  TermCollector &collect;
  std::map<Cell, double> weights;
  double constant = 0;

  bool add(const Expr &expr, std::int64_t instance, double scale) {
    return std::ranges::all_of(collect(expr), [&](const Term &term) {
      const double weight = scale * term.coefficient.at(instance);
      if (term.statistic.is(1)) {
        constant += weight;
        return true;
      }
      return term.statistic.is(Op::Load) && !term.statistic->candidates &&
             addCell(term.statistic[0].wholeAt(instance), weight);
    });
  }

  bool addCell(Cell cell, double weight) {
    if (const Instance writer = dependence.writers[cell]; writer.plate >= 0) {
      const Computation &plate = dependence.stored[writer.plate];
      return !plate.block && add(plate.value, writer.index, weight);
    }
    if (dependence.program.roles[cell] == Role::Data)
      constant += weight * dependence.program.values[cell];
    else
      weights[cell] += weight;
    return true;
  }
};

} // namespace

FixedTotals findFixedTotals(const Dependence &dependence) {
  const Program &program = dependence.program;
  TermCollector collect([](const Expr &expr) { return !expr.isData(); },
                        TermCollector::Products::Keep);
  FixedTotals found;
  std::set<Cell> taken;
  for (const Density &density : program.densities)
    for (const Expr &condition : conjuncts(density.support)) {
      const std::optional<Expr> difference = equalityIn(condition);
      for (std::int64_t k = 0; difference && k < density.count; ++k) {
        LinearForm form{dependence, collect};
        bool plain = form.add(*difference, k, 1) && !form.weights.empty();
        std::vector<Cell> cells;
        for (const auto &[cell, weight] : form.weights) {
          const int unknown = dependence.unknownAt(cell);
          plain = plain && unknown >= 0 && weight == form.weights.begin()->second &&
                  taken.insert(cell).second && program.unknowns[unknown].space <= Space::Whole &&
                  (cells.empty() || program.unknowns[unknown].space ==
                                        program.unknowns[dependence.unknownAt(cells[0])].space);
          found.unknowns.insert(unknown);
          cells.push_back(cell);
        }
        if (!plain)
          Diagnostic(problem::kUnsupported, program.origins[density.origin].range,
                     "this equality between unknowns")
              .note("a fixed total must add up parameters that are in no other, and all counts or "
                    "all real")
              .raise();
        found.sums.add(cells);
        found.totals.push_back(-form.constant / form.weights.begin()->second);
      }
    }
  return found;
}

} // namespace lacewing
