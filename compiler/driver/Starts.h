#pragma once
#include "compiler/analysis/Summation.h"
#include "compiler/analysis/Totals.h"
#include "compiler/codegen/Workshop.h"
#include "compiler/ir/Interpreter.h"
#include "runtime/mcmc/Conditionals.h"

namespace lacewing {

/// Finds states with positive density, whatever the priors.
///
/// Each parameter starts at a typical value given its parents, inside its bounds. Conditions that
/// then fail are repaired by a local search that minimises how far they are broken.
class Starts {
public:
  explicit Starts(const Dependence &dependence);

  /// Lets the discrete states of `summation` be drawn exactly, which is quicker than a search.
  void drawStatesBy(const Summation &summation);

  /// `given` has a value or NaN for each cell, or is empty. If `disperse`, the continuous
  /// parameters are scattered as far as the density allows. Throws InputError, naming a node, if
  /// the search fails.
  [[nodiscard]] runtime::State find(std::size_t memorySize, const runtime::Random &random,
                                    std::span<const double> given, bool disperse);

private:
  void setCentres(runtime::State &state, std::span<const double> given);
  void meetTotals(runtime::State &state) const;
  /// Returns whether the density is now positive.
  bool repair(runtime::State &state);
  void scatter(runtime::State &state, double logDensity, double widest);
  [[noreturn]] void fail(const runtime::State &state) const;

  const ir::Program &program;
  ir::Interpreter interpreter;
  Workshop workshop;
  FixedTotals totals;
  runtime::Routine refresh;
  runtime::Total density;
  runtime::Routine drawStates;
  std::map<int, runtime::Conditionals> penalties;
  std::vector<ir::Space> spaces;
  /// Of every four starts, the last two are scattered the opposite way to the first two, so that
  /// chains find both modes where only a sign or an order tells them apart. These offsets await
  /// that.
  std::array<std::vector<double>, 2> unmirrored;
  std::size_t scattered = 0;
};

} // namespace lacewing
