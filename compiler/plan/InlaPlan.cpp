#include "compiler/plan/InlaPlan.h"

#include "runtime/model/Coordinates.h"

#include <fmt/core.h>

#include <algorithm>

namespace lacewing {
namespace {

using namespace ir;

/// Past a few hyperparameters, INLA pays only if the field is most of the model.
std::size_t mostHyperparameters(const Program &program, const LatentField &field) {
  std::size_t size = 0;
  for (const int unknown : field.unknowns)
    size += program.unknowns[unknown].members.cells.size();
  return std::clamp<std::size_t>(size / 4, 3, 10);
}

bool suitsInla(const Program &program, const LatentField &field) {
  runtime::Coordinates others;
  bool continuous = true;
  const std::size_t most = mostHyperparameters(program, field);
  for (const auto &[index, why] : field.excluded) {
    const Unknown &unknown = program.unknowns[index];
    continuous &= unknown.space != Space::Whole;
    for (std::size_t k = 0; continuous && k < unknown.members.size() && others.size() <= most; ++k)
      others.add(unknown.space, unknown.members[k], program.bounds);
  }
  return !field.unknowns.empty() && continuous && others.size() <= most;
}

bool isPeriodic(const Dependence &dependence) {
  const auto oscillates = [](const auto &plate) {
    return std::ranges::any_of(nodesOf(plate.roots()), [](const Expr &node) {
      return node.is(Op::Sin) || node.is(Op::Cos) || node.is(Op::Tan);
    });
  };
  return std::ranges::any_of(dependence.program.densities, oscillates) ||
         std::ranges::any_of(dependence.stored, oscillates);
}

/// Names the largest unknown that is outside the field.
Declined blameLargest(const Program &program, const LatentField &field) {
  const auto &[largest, why] =
      *std::ranges::max_element(field.excluded, {}, [&](const auto &entry) {
        return program.unknowns[entry.first].members.cells.size();
      });
  return {fmt::format("{}; {} is not in it, as {}",
                      field.unknowns.empty()
                          ? "there is no latent Gaussian field"
                          : fmt::format("more than {} values lie outside the latent Gaussian field",
                                        mostHyperparameters(program, field)),
                      program.nameOf(program.unknowns[largest]), why.reason)};
}

} // namespace

std::variant<LatentField, Declined> planInla(const Dependence &dependence,
                                             const std::map<int, Declined> &rough) {
  const Program &program = dependence.program;
  if (program.unknowns.empty())
    return Declined{"no unknown is informed by the data"};
  if (!dependence.throughCuts().empty())
    return Declined{"the model has a cut"};
  if (!rough.empty())
    return Declined{fmt::format("the density is not smooth in {}: {}",
                                program.nameOf(program.unknowns[rough.begin()->first]),
                                rough.begin()->second.reason)};
  UnknownSet all;
  for (int unknown = 0; unknown < std::ssize(program.unknowns); ++unknown)
    all.insert(unknown);
  LatentField field = findField(dependence, all, FieldKind::LatentGaussian);
  if (!suitsInla(program, field))
    field = findField(dependence, all, FieldKind::Smooth);
  if (!suitsInla(program, field))
    return blameLargest(program, field);
  if (isPeriodic(dependence))
    return Declined{"an unknown goes through a periodic function, which may give many modes"};
  return field;
}

} // namespace lacewing
