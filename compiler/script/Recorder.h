#pragma once
#include "compiler/script/Divergences.h"
#include "compiler/script/Monitor.h"

namespace lacewing::script {

/// Computes what some monitors watch from joint draws, all at once so that simulated nodes agree.
class Recorder {
public:
  /// Throws InputError as Evaluation and Divergences do.
  Recorder(const Study &study, const ir::Program &program, const Likelihood &likelihood,
           std::span<const Monitor> monitors, const JointDraws &layout, std::uint64_t seed);

  /// Shows draw `k` of each chain to those of the same `monitors` that wait for `iteration`.
  void record(const JointDraws &draws, std::size_t k, std::int64_t iteration,
              std::span<Monitor> monitors);

private:
  Evaluation evaluation;
  std::optional<Divergences> divergences;
  /// By chain, the cells of one monitor after another.
  std::vector<std::vector<double>> values;
  Sighting sighting;
};

} // namespace lacewing::script
