#pragma once
#include "compiler/driver/InlaOutput.h"
#include "compiler/driver/Recipe.h"
#include "compiler/plan/Plan.h"
#include "runtime/diagnostics/Predictive.h"
#include "runtime/output/Table.h"

namespace lacewing {

struct FitOptions {
  PlanOptions plan;
  /// Lists such as "a,b[2]"; none for the default.
  std::vector<std::string> monitors;
  /// By default, report every stochastic node too.
  bool everyNode = false;
  /// The ESS to reach, or with a fixed number of draws, to be trusted.
  std::optional<double> ess;
  int chains = 4;
  int threads = 1;
  std::optional<std::int64_t> warmup;
  std::optional<std::int64_t> draws;
  std::int64_t thin = 1;
  std::uint64_t seed = 0;
  /// Taken by the chains in turn.
  std::vector<Dataset> inits;
  runtime::Strategy strategy = runtime::Strategy::Propagation;
  /// INLA is to find its predictive criteria.
  bool criteria = false;
  /// MCMC is to keep draws of every parameter, which changes none of its moves.
  bool keepJoint = false;
  /// Met in turn, once the run itself has ended.
  std::vector<Extension> extensions;
};

struct Verdict {
  bool trusted = false;
  /// One line.
  std::string text;
};

/// How well a model predicts its data, from joint draws.
struct DrawnCriteria {
  std::vector<std::string> observations;
  /// By observation: its first value, or NaN if it is censored; and how well it is predicted.
  std::vector<double> values;
  std::vector<runtime::Prediction> predictions;
  /// A sum over what `values` leave out: the rest of each vector, and the limits of censoring.
  double otherData = 0;
  /// Latent states that could not be summed out of the predictions.
  std::string conditionalOn;
  std::int64_t draws = 0;
  double meanDeviance = NAN;
  /// The mean deviance less that at the posterior mean of the stochastic parents; NaN if one of
  /// them is discrete.
  double pD = NAN;
  /// Half the variance of the deviance.
  double pV = NAN;
  double logMarginalLikelihood = NAN;
  double marginalError = NAN;
  /// Why there is no marginal likelihood.
  std::string marginalFault;
};

struct Fit {
  /// One that is still running, or was killed, has no verdict of its own.
  enum class Status { Running, Stopped, Finished };
  Status status = Status::Finished;
  /// Mcmc or Inla.
  Method method = Method::Mcmc;
  std::uint64_t seed = 0;
  std::vector<runtime::NamedSummary> summaries;
  /// By summary, the texts that its indices stand for; mostly empty.
  std::vector<std::string> labels;
  /// For each text column that the model uses, the text of each code from 1.
  using Codings = std::map<std::string, std::vector<std::string>>;
  Codings codings;
  /// By chain, then by summary.
  std::vector<std::vector<std::vector<double>>> draws;
  /// The draws that each chain kept.
  std::int64_t length = 0;
  std::int64_t thin = 1;
  /// Those that had no density and were rejected, after warm-up.
  std::int64_t invalidProposals = 0;
  /// The share of proposals accepted, for each Metropolis step of a plan that was overridden.
  std::map<std::string, double> acceptance;
  InlaOutput inla;
  std::optional<DrawnCriteria> criteria;
  std::string plan;
  /// What was tried first and given up, and the like.
  std::vector<std::string> notes;
  Verdict verdict;
  std::map<std::string, double> seconds;
  Recipe recipe;
};

/// Draws of many variables together. They go by name, so that they can be used in another binding
/// of the model.
struct JointDraws {
  struct Variable {
    std::string name;
    std::vector<std::int64_t> offsets;
  };
  std::vector<Variable> variables;
  /// By chain and then by draw, the values of those elements, in order.
  std::vector<std::vector<std::vector<double>>> chains;

  [[nodiscard]] std::size_t length() const { return chains.empty() ? 0 : chains[0].size(); }
  [[nodiscard]] std::size_t count() const { return chains.size() * length(); }
  /// Draw `k` of all, a chain after another.
  [[nodiscard]] std::span<const double> operator[](std::size_t k) const {
    return chains[k / length()][k % length()];
  }
};

} // namespace lacewing
