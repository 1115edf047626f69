#pragma once
#include "compiler/analysis/Conjugacy.h"
#include "compiler/analysis/Hierarchy.h"
#include "compiler/plan/WhitenedPlan.h"

namespace lacewing {

enum class Method { Auto, Mcmc, Inla };
enum class SamplerKind {
  Conjugate,
  Block,
  Enumeration,
  Slice,
  Metropolis,
  JointMetropolis,
  Exchange,
  States,
  Nuts,
  Whitened
};
/// Ways to sample, in the order in which they are tried.
enum class Route {
  Whitened,
  /// NUTS with unknowns summed out.
  Summed,
  InTurn,
  /// Steps that need no gradient.
  Stepwise
};

/// The names by which `--sampler` knows the kinds.
[[nodiscard]] const std::map<std::string, SamplerKind> &samplerNames();

/// One kernel of an MCMC iteration.
struct Step {
  SamplerKind kind;
  UnknownSet unknowns;
  /// Why no faster kind was chosen.
  std::vector<std::string> reasons;

  /// For Conjugate, Block and Nuts.
  std::optional<ConjugateUpdate> conjugate;
  std::optional<LatentField> field;
  std::vector<NormalEffects> rescaled;
  /// The discrete unknowns that States draws, or that Nuts and Whitened sum out.
  Summation summation;
  std::optional<WhitenedPlan> whitening;
  /// For the kinds that move a few cells at a time: those that move together.
  ir::CellLists members;
  /// The sd of Metropolis proposals, where it is not to be tuned.
  std::optional<double> width;
};

/// How a model will be fitted.
struct Plan {
  Method method = Method::Auto;
  /// The field for INLA; all other unknowns are its hyperparameters.
  std::variant<LatentField, Declined> inla = Declined{};
  /// Under Auto, for use if INLA is declined or fails its check.
  std::vector<Step> steps;
  /// Why the first route was not taken.
  std::optional<Declined> notWhitened;

  /// By `--sampler`, so that no other may be tried.
  bool overridden = false;

  /// What to try if these steps fail, perhaps by being blind to far mass.
  [[nodiscard]] std::optional<Route> nextRoute(bool blind) const;

  [[nodiscard]] bool uses(SamplerKind kind) const;
};

struct PlanOptions {
  Method method = Method::Auto;
  /// By array name. Any override rules out INLA.
  std::map<std::string, SamplerKind> samplers;
  /// Of those that are Metropolis steps, the ones whose proposals have a fixed sd.
  std::map<std::string, double> widths;
  /// Those before it have been tried.
  Route route = Route::Whitened;
  /// Plan MCMC even where INLA comes first.
  bool withFallback = true;
};

/// Throws InputError if the options ask for what the model does not allow.
[[nodiscard]] Plan makePlan(const Dependence &dependence, const PlanOptions &options);

} // namespace lacewing
