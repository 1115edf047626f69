#include "compiler/analysis/Assumption.h"

#include "compiler/analysis/Terms.h"

#include <map>

namespace lacewing {

using namespace ir;

Assumer::Assumer(const Dependence &dependence)
    : program(dependence.program),
      originals(instancesWhere(program.cellCount(), [](Cell) { return true; })) {
  for (const Computation &plate : dependence.stored)
    if (const auto groups =
            plate.block ? std::nullopt
                        : groupBy(nodesOf({plate.value}, Op::Column), plate.count, plate.count - 1))
      for (std::int64_t k = 0; k < plate.count; ++k)
        originals[plate.target.wholeAt(k)] =
            plate.target.wholeAt(groups->firsts[groups->groupOf[k]]);
  std::map<double, Cell> constants;
  for (Cell cell = 0; cell < program.cellCount(); ++cell)
    if (program.roles[cell] == Role::Data &&
        (program.values[cell] == 0 || program.values[cell] == 1))
      originals[cell] = constants.try_emplace(program.values[cell], cell).first->second;
}

Density Assumer::assume(Density density, ExprMap<Expr> values) const {
  Rewriter rewriter([&](const Expr &node, Rewriter &self) -> std::optional<Expr> {
    if (const auto found = values.find(node); found != values.end())
      return found->second;
    if (!node.is(Op::Load) || !node->candidates || !self(node[1]).isData())
      return std::nullopt;
    const Expr cell = node[0] + self(node[1]);
    const std::int64_t count = cell->uniform ? 1 : density.count;
    for (std::int64_t k = 0; k < count; ++k)
      if (program.roles[cell.wholeAt(k)] != Role::Data)
        return load(tabulate(count, [&](std::int64_t j) { return originals[cell.wholeAt(j)]; }),
                    node->range);
    return tabulate(count, [&](std::int64_t k) { return program.values[cell.wholeAt(k)]; });
  });
  density.rewrite(rewriter);
  return density;
}

std::vector<bool> Assumer::findPossible(const Density &plate) const {
  std::vector<bool> possible(plate.count, true);
  const auto ruleOut = [&](auto isImpossible) {
    for (std::int64_t k = 0; k < plate.count; ++k)
      possible[k] = possible[k] && !isImpossible(k);
  };
  for (const Expr &condition : conjuncts(both(plate.domain, plate.support)))
    if (condition.isData())
      ruleOut([&](std::int64_t k) { return condition.at(k) == 0; });
  for (const Term &term : termsInUnknowns(plate.value)) {
    const Expr &f = term.statistic;
    if (f.is(1))
      ruleOut([&](std::int64_t k) { return term.coefficient.at(k) == -INFINITY; });
    else if (f.is(Op::Log) && f[0].is(Op::Load) && !f[0]->candidates)
      ruleOut([&](std::int64_t k) {
        const Cell cell = f[0][0].wholeAt(k);
        return term.coefficient.at(k) > 0 && program.roles[cell] == Role::Data &&
               program.values[cell] == 0;
      });
  }
  return possible;
}

} // namespace lacewing
