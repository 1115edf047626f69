#pragma once
#include "compiler/analysis/Likelihood.h"
#include "compiler/posterior/Evaluation.h"

namespace lacewing {

/// The discrete parents of observations, where each can be summed out by itself.
///
/// An observation may all but fix its own state z, as a sighting does the occupancy of a site.
/// Draws of z then say nothing of the posterior without that observation, and importance sampling
/// from them is biased or has no variance. So its likelihood is taken given the other observations,
///     p(y_i | θ, y_-i) = Σ_z p(z, y | θ) / Σ_z p(z, y_-i | θ),
/// which leads to the same leave-one-out density (Li, Qiu, Zhang and Feng 2016).
class LatentStates {
public:
  /// `likelihood` is that of `fitted`, which is another binding of the study.
  LatentStates(const Study &study, const ir::Program &fitted, const Likelihood &likelihood,
               const JointDraws &draws);

  /// The name of a variable whose many states could not be summed out, if there is one.
  std::string unsummed;

  /// Sums out the states of `count` observations, from `first`.
  class Sums {
  public:
    Sums(const LatentStates &all, std::size_t first, std::size_t count, const JointDraws &layout);
    /// Replaces the log likelihoods of those that have a state.
    void apply(std::span<const double> draw, std::span<double> logLikelihoods);

  private:
    /// Ranges of the evaluated terms.
    struct Terms {
      std::size_t first = 0;
      std::size_t end = 0;
    };
    struct State {
      Terms terms;
      /// By place in the block.
      std::vector<std::pair<std::size_t, Terms>> observations;
    };
    const LatentStates &latent;
    std::vector<State> states;
    std::optional<Evaluation> evaluation;
    /// By value of the states, then by term.
    std::vector<std::vector<double>> values;
  };

private:
  struct Term {
    ir::Cell cell;
    /// Negative unless it is a term of an observation.
    std::int64_t observation;
  };
  void findTerms(const Likelihood &likelihood, const JointDraws &draws);

  ir::Program program;
  /// By state, the terms of the log density that it is in; those of an observation are together.
  std::map<ir::Cell, std::vector<Term>> terms;
  /// By observation; negative where there is none.
  std::vector<ir::Cell> stateOf;
  /// The places of the states in a draw, and the number of values that they may take, from 0.
  std::vector<std::size_t> places;
  std::size_t valueCount = 0;
};

} // namespace lacewing
