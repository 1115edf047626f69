#pragma once
#include "compiler/driver/Fit.h"
#include "runtime/model/Watch.h"

namespace lacewing::report {

/// An observed variable beside what the fitted model simulates in its place.
struct Replicated {
  std::string name;
  /// Why it is not checked, if it is not.
  std::string obstacle;
  /// Some of its elements, if there are very many. A censored one has the value that it exceeds.
  std::vector<double> values;
  std::vector<bool> censored;
  std::size_t elements = 0;
  /// It descends from so many unknowns that each prediction follows its own observation.
  bool closelyFitted = false;
  /// By simulation and then as `values`; never censored.
  std::vector<std::vector<double>> replicates;
};

/// Finds what is observed in a study and how to simulate it again, given the same parents.
class Replication {
public:
  /// Throws InputError, as does simulate().
  explicit Replication(const Study &study);

  [[nodiscard]] bool hasWork() const { return !cells.empty(); }
  /// There must be draws. The watch may lessen the number of simulations.
  void simulate(const JointDraws &draws, std::uint64_t seed, const runtime::Watch &watch);

  std::vector<Replicated> variables;

private:
  /// Returns the obstacle, if there is one.
  std::string collect(Replicated &variable, std::string_view law, const ir::Array &array,
                      const ir::Array &twin);

  ir::Program program;
  /// Of the replicates of the values of each variable in turn.
  std::vector<ir::Cell> cells;
};

} // namespace lacewing::report
