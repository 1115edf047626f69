#pragma once
#include "compiler/analysis/Totals.h"
#include "compiler/plan/Plan.h"

namespace lacewing {

/// What each unknown allows, and the steps that follow from that, with their reasons.
class StepMaker {
public:
  /// Throws InputError if the options ask for a sampler that an unknown does not allow.
  StepMaker(const Dependence &graph, const PlanOptions &wishes);

  [[nodiscard]] const ConjugateUpdate *conjugateOf(int unknown) const {
    return std::get_if<ConjugateUpdate>(&conjugacy[unknown]);
  }
  [[nodiscard]] std::size_t sizeOf(int unknown) const {
    return program.unknowns[unknown].members.cells.size();
  }
  /// The most that any of its cells may take.
  [[nodiscard]] double valueCount(int unknown) const;
  /// A joint normal draw is worth its factorisation only where single draws would be correlated.
  [[nodiscard]] UnknownSet gaussianBlockIn(const UnknownSet &candidates) const;
  /// A location that shares a density with another, but cannot join a block draw (it is bounded,
  /// say). Drawn in turn, the two may creep along a ridge.
  [[nodiscard]] bool isOnARidge(int unknown) const;

  [[nodiscard]] Step makeStep(SamplerKind kind, const UnknownSet &unknowns) const;
  [[noreturn]] void failUnfit(int unknown, SamplerKind kind, std::string_view why) const;

  const Dependence &dependence;
  const ir::Program &program;
  const PlanOptions &options;
  const std::map<int, Declined> rough;
  const FixedTotals totals;
  UnknownSet all;
  /// What `--sampler` asks for.
  std::map<int, SamplerKind> asked;
  /// Of the unknowns for which it asks nothing, or whitened moves.
  Summation summation;

private:
  [[nodiscard]] std::string nameOf(int unknown) const {
    return program.nameOf(program.unknowns[unknown]);
  }
  [[nodiscard]] const std::string &arrayNameOf(int unknown) const {
    return program.arrays[program.origins[program.unknowns[unknown].origin].array].name;
  }
  void checkFit(int unknown, SamplerKind kind) const;

  std::vector<std::variant<ConjugateUpdate, Declined>> conjugacy;
};

} // namespace lacewing
