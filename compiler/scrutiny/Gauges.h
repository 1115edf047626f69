#pragma once
#include "compiler/analysis/Dependence.h"
#include "compiler/scrutiny/Fault.h"

namespace lacewing {

/// A condition that should hardly ever hold. It is recorded with each draw.
struct Gauge {
  /// Its value is 1 at each instance at which the condition holds, and otherwise 0.
  ir::Density count;
  /// The share of draws in which it may.
  double tolerance = 0;
  Fault fault;
};

/// The observed zeros or ones by which a model adds a likelihood of its own. The value of each term
/// is the log of the probability that it is given, which has to be negative.
using Tricks = std::vector<ir::Density>;

/// Frees the zeros and ones tricks of that condition, which would cut off the posterior unseen
/// where the model's constant is too small. The draws then show whether it is.
///
/// A mean or probability that is linear in the parameters is no trick, and keeps its limit.
[[nodiscard]] Tricks liftTricks(ir::Program &program);

[[nodiscard]] Gauge gaugeOfTrick(const ir::Program &program, const ir::Density &trick);
/// For a fit without draws: a trick that is anywhere near its limit at the typical values `cells`.
[[nodiscard]] std::optional<Fault>
findTightTrick(const Dependence &dependence, const Tricks &tricks, std::span<const double> cells);

/// For the `sampled` effects whose shape is unknown, and which rounding may hold at 0 or 1.
[[nodiscard]] std::vector<Gauge> gaugesOfRounding(const Dependence &dependence,
                                                  const UnknownSet &sampled);

/// For the unknown indices that the priors let leave their arrays, where the density is taken to be
/// zero. Each tells when its index is on the edge.
[[nodiscard]] std::vector<Gauge> gaugesOfIndices(const Dependence &dependence);

} // namespace lacewing
