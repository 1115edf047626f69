#pragma once
#include "runtime/inla/LatentModel.h"

namespace lacewing::runtime {

/// A latent model, and how each of its monitors is found. Monitors go by their place in
/// `monitored`.
struct InlaModel {
  LatentModel latent;
  std::vector<Cell> monitored;

  /// Those that are scalar hyperparameters.
  struct Scalar {
    std::size_t monitor;
    std::size_t axis;
    Interval interval;
  };
  std::vector<Scalar> scalars;
  /// By readout, the monitor that it is; negative for an element that only `ofField` reads.
  std::vector<std::int32_t> readoutMonitors;

  /// Monitors that are computed from draws.
  struct Report {
    Routine routine;
    std::vector<std::size_t> monitors;
  };
  Report ofHyperparameters;
  Report ofField;
  /// The elements of the field that `ofField` reads: their indices, and their readouts.
  std::vector<std::pair<std::int32_t, std::size_t>> drawn;

  /// The observed nodes, each with its whole log density, if criteria are asked for.
  ProjectionSet observations;
  /// Their distribution functions, for the same rows; or none.
  ProjectionSet distributions;
};

} // namespace lacewing::runtime
