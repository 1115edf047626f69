#pragma once
#include "compiler/analysis/Likelihood.h"
#include "compiler/posterior/Evaluation.h"

namespace lacewing::script {

/// How far apart two draws a and b put the distribution p of each observation:
///     J = (KL(p_a, p_b) + KL(p_b, p_a)) / 2,
/// whose posterior mean is the pD of Plummer (2002).
///
/// With y_a drawn from p_a and y_b from p_b, and r = log p_a - log p_b, the estimate
/// (r(y_a) - r(y_b)) / 2 is unbiased for any distribution. Both are drawn from the same random
/// numbers, which cancels most of its noise. As in JAGS, a censored value has a J of zero.
class Divergences {
public:
  /// `likelihood` is that of `program`, which is that of `study`. Throws InputError if an
  /// observation cannot be simulated.
  Divergences(const Study &study, const ir::Program &program, const Likelihood &likelihood,
              const JointDraws &layout, std::uint64_t seed);

  /// By observation. `stream` picks the random numbers.
  [[nodiscard]] std::vector<double> between(std::span<const double> a, std::span<const double> b,
                                            std::uint64_t stream);

private:
  /// Adds `weight` times the log density of each of `replicates` at `draw`.
  void addScores(std::span<const double> replicates, std::span<const double> draw, double weight,
                 std::span<double> sums);

  std::size_t observationCount;
  std::optional<Evaluation> simulation;
  /// Takes the replicates, and then a draw.
  std::optional<Evaluation> scoring;
  /// By score, its observation.
  std::vector<std::size_t> scored;
  std::vector<double> input;
};

} // namespace lacewing::script
