#include "compiler/plan/Work.h"

namespace lacewing {
namespace {

using namespace ir;

constexpr double kCall = 10;

double workAtOneInstance(const Expr &node) {
  if (node.is(Op::Load))
    return node[0]->column && node[0]->column->layout == Column::Layout::Affine ? 0.15 : 0.4;
  if (node.is(Op::Div) || node.is(Op::Sqrt))
    return 0.4;
  if (!isCostly(node->op))
    return 0.08;
  return isSlow(node->op) ? 20 : 1;
}

template <class Plate>
double workOfLoop(const Plate &plate) {
  double each = 0;
  for (const Expr &node : nodesOf(plate.roots()))
    each += node->uniform ? 0 : workAtOneInstance(node);
  return kCall + each * static_cast<double>(plate.count);
}

} // namespace

double workOf(std::span<const Computation> plates) {
  constexpr double kSolverCalls = 300;
  double total = 0;
  for (const Computation &plate : plates) {
    total += workOfLoop(plate);
    for (const std::vector<Computation> &body : plate.bodies)
      total += kSolverCalls * workOf(body);
    // As for the factorisation of a matrix.
    for (std::int64_t k = 0; plate.block && !plate.block->operands.empty() && k < plate.count;
         ++k) {
      const auto size = static_cast<double>(plate.block->operands[0][k].size());
      total += 10 * kCall + size * (2 + 0.2 * std::sqrt(size));
    }
  }
  return total;
}

double gradientWork(const Dependence &dependence, const Summation &summation,
                    const UnknownSet &unknowns) {
  constexpr double kTableEntry = 3;
  constexpr double kSeriesFactor = 5;
  double total = workOf(dependence.descendantsOf(unknowns));
  for (const Density &density : summation.densitiesOf(dependence, unknowns))
    total += workOfLoop(density);
  for (const Summation::Weight &weight : summation.weights)
    total += workOfLoop(weight);
  const runtime::TableSum &sum = summation.sum;
  return 10 * kCall + 2 * total + kTableEntry * static_cast<double>(sum.known.size()) +
         kSeriesFactor * static_cast<double>(sum.counts.size() * sum.counts.factorCount());
}

} // namespace lacewing
