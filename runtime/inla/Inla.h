#pragma once
#include "runtime/diagnostics/Summary.h"
#include "runtime/inla/Laplace.h"
#include "runtime/model/Watch.h"

#include <string>
#include <variant>

namespace lacewing::runtime {

/// The estimated error, in posterior sd, past which an approximation is not trusted.
inline constexpr double kMostInlaError = 0.05;

struct InlaModel {
  LatentModel latent;
  std::vector<Cell> monitored;
  /// Computes the monitored cells that are neither in the field nor hyperparameters.
  Routine report;
  /// The cells of the field that are monitored or that `report` reads, and whether it reads any.
  std::vector<Cell> watched;
  bool reportReadsField = false;
};

struct InlaFit {
  /// By monitored cell. Empty if the error is too large and the caller asked to give up then.
  std::vector<Summary> summaries;
  /// The largest estimated error in a mean or an sd, in posterior sd.
  double error = 0;
  /// How far the next-order terms moved a hyperparameter, in its sd.
  double correction = 0;
};

struct InlaFailure {
  std::string reason;
};

/// Integrated nested Laplace approximation (Rue, Martino and Chopin 2009), from the state `start`.
///
/// It departs from the paper in adding the next-order terms to the hyperparameters' density, and in
/// estimating the error that is left. Monitors that are functions of unknowns come from joint
/// draws.
[[nodiscard]] std::variant<InlaFit, InlaFailure>
fitInla(const InlaModel &model, State &start, bool giveUpIfInaccurate, const Watch &watch);

} // namespace lacewing::runtime
