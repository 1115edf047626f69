#include "compiler/analysis/Smoothness.h"

#include "compiler/analysis/Derivative.h"

#include <fmt/core.h>

namespace lacewing {

namespace {

using namespace ir;

std::map<int, Declined> findRough(const Dependence &dependence, std::int64_t mostWalls) {
  const Program &program = dependence.program;
  std::map<int, Declined> rough;
  for (int unknown = 0; unknown < std::ssize(program.unknowns); ++unknown)
    if (program.unknowns[unknown].space == Space::Whole)
      rough[unknown] = {"it is discrete"};
    else if (dependence.isUndirected(unknown))
      rough[unknown] = {"only its conditional distribution is given"};

  const auto mark = [&](const UnknownSet &unknowns, std::string_view how, int origin) {
    for (const int unknown : unknowns)
      rough.try_emplace(unknown, fmt::format("it {} {}", how, program.origins[origin].target));
  };
  const auto markJumps = [&](const Expr &value, int origin) {
    mark(dependence.unknownsIn(operandsOfJumps(value)),
         "passes a jump or has no known derivative in", origin);
  };
  for (const Density &density : program.densities) {
    if (density.count > mostWalls)
      mark(dependence.unknownsIn({density.support}), "moves the support of", density.origin);
    markJumps(density.value, density.origin);
  }
  for (const Computation &stored : dependence.stored)
    markJumps(stored.value, stored.origin);
  for (int plate = 0; plate < std::ssize(dependence.stored); ++plate) {
    const Computation &stored = dependence.stored[plate];
    if (stored.block && !stored.block->intrinsic->pullBack)
      mark(dependence.behindStored(plate), "has no known derivative in", stored.origin);
  }
  return rough;
}

} // namespace

std::map<int, Declined> findRoughUnknowns(const Dependence &dependence) {
  return findRough(dependence, 0);
}

std::map<int, Declined> findRoughUnknownsWithinWalls(const Dependence &dependence) {
  constexpr std::int64_t kFewWalls = 20;
  return findRough(dependence, kFewWalls);
}

} // namespace lacewing
