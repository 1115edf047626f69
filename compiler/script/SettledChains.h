#pragma once
#include "compiler/driver/Fitter.h"

namespace lacewing::script {

/// Chains that have been run until they converged, whatever burn-in a script gives them, and that
/// then yield draws on demand.
class SettledChains {
public:
  /// `options` give the chains, their starts and seed, and the monitors that must converge. The
  /// chains are of no use if the watch stops them. Throws InputError.
  SettledChains(const Study &study, const FitOptions &options, const runtime::Watch &watch);

  /// The iterations to run for each of `count` draws that are meant to be `asked` apart: fewer, if
  /// fewer make them as good as independent, and more, if they would be too few to trust.
  [[nodiscard]] std::int64_t spacingFor(std::int64_t asked, std::int64_t count) const;
  /// Up to `count` new draws: as many as fit in a few megabytes, unless the watch stops them.
  [[nodiscard]] JointDraws draw(std::int64_t count, std::int64_t spacing,
                                const runtime::Watch &watch);

  /// What the first values of a draw are: the parameters.
  [[nodiscard]] const JointDraws &layout() const { return parameters; }
  /// Whether they converged, and have moved as they should since.
  [[nodiscard]] Verdict verdict() const;
  [[nodiscard]] runtime::Tally tally() const;
  /// A line for each sampled node: the number and name of its sampler, and its own name.
  [[nodiscard]] std::string listSamplers() const;

private:
  Warnings seen;
  Fitter fitter;
  std::int64_t chainCount;
  Verdict settling;
  /// The iterations that an effective draw takes, for what mixes worst.
  double correlationTime = 1;
  double timeInTails = 1;
  std::int64_t settledThin = 1;
  JointDraws parameters;
};

} // namespace lacewing::script
