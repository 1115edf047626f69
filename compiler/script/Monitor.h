#pragma once
#include "compiler/ir/Program.h"
#include "compiler/script/Averages.h"
#include "runtime/output/Series.h"

namespace lacewing::script {

/// What a monitor sees of one iteration.
struct Sighting {
  /// By chain, the values of its cells.
  std::vector<std::span<const double>> values;
  /// By observation, how far chain k is from the next; only for monitors that compare chains.
  std::vector<std::vector<double>> divergences;
};

struct Monitor {
  enum class Kind {
    Trace,
    Mean,
    Variance,
    /// These two keep a bounded sample, for quantiles.
    Summary,
    Ranks,
    /// The rest pool the chains, and their cells are the log densities of the observations.
    /// Those of Dic go on with the parameters that they depend on.
    MeanDeviance,
    Waic,
    Dic,
    MeanPenalty,
    PenaltyTrace,
    Optimism,
  };

  Kind kind = Kind::Trace;
  /// As the script gives them.
  std::string name;
  std::string type;
  std::int64_t firstIteration = 1;
  std::int64_t thin = 1;
  std::vector<ir::Cell> cells;
  /// The names of what it reports.
  std::vector<std::string> elements;

  /// The iterations that it has seen.
  std::int64_t count = 0;
  /// By element; each has one draw in `stride`.
  std::vector<runtime::Series> traces;
  std::int64_t stride = 1;
  /// By chain for Mean and Variance, and otherwise of all chains together.
  std::vector<Moments> moments;
  std::vector<WeightedMean> optimism;

  [[nodiscard]] std::int64_t nextIteration() const { return firstIteration + count * thin; }
  [[nodiscard]] bool ofObservations() const { return kind >= Kind::MeanDeviance; }
  [[nodiscard]] bool comparesChains() const { return kind >= Kind::MeanPenalty; }

  void record(const Sighting &sighting);
  /// By element, the value of a monitor whose type is `mean` or `variance`.
  [[nodiscard]] std::vector<double> table(std::size_t chain) const;

private:
  void extendTraces(std::span<const std::span<const double>> values);
  void extendSample(std::span<const std::span<const double>> values);
};

} // namespace lacewing::script
