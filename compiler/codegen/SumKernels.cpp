#include "compiler/codegen/SumKernels.h"

namespace lacewing {

using namespace ir;
using runtime::Routine;
using runtime::State;

SumKernels::SumKernels(Workshop &shared, const Summation &summed)
    : workshop(shared), summation(summed),
      sum(std::make_shared<const runtime::TableSum>(summed.sum)),
      tables(shared.scratch(std::ssize(sum->known))) {}

std::vector<Loop> SumKernels::fills() const {
  std::vector<Loop> loops;
  for (const Summation::Weight &weight : summation.weights)
    loops.push_back({weight.count, {addTo(weight.entry + tables, weight.value)}});
  return loops;
}

Routine SumKernels::fill(const std::vector<Loop> &loops) const {
  Routine routine;
  routine.add(hostKernel(1, [sum = sum, first = tables](State &state, std::int32_t) {
    std::ranges::copy(sum->known, &state[first]);
  }));
  routine.append(compileIndependent(workshop.backend, loops));
  return routine;
}

Routine SumKernels::addingTo(Cell result, Routine filling) const {
  filling.add(hostKernel(1, [sum = sum, first = tables, result](State &state, std::int32_t) {
    state[result] += sum->sum(&state[first]);
  }));
  return filling;
}

Routine SumKernels::drawing(Routine filling) const {
  filling.add(hostKernel(1, [sum = sum, first = tables](State &state, std::int32_t) {
    sum->draw(&state[first], state);
  }));
  return filling;
}

} // namespace lacewing
