#pragma once
#include "runtime/inla/ModeSearch.h"
#include "runtime/model/Coordinates.h"
#include "runtime/model/Field.h"

namespace lacewing::runtime {

/// A plate of linear predictors of the field, with a function of each.
struct Projection {
  /// In the field's model; it names the predictor.
  int curvature = 0;
  /// Cells by row: the predictors' present values, and the function's argument and value. The last
  /// two are the same cells where the function is the identity.
  Cell level = 0;
  Cell argument = 0;
  Cell value = 0;
  Routine function;
};

struct ProjectionSet {
  std::vector<Projection> plates;
  /// Fills the levels, unless the field's `expand` does.
  Routine locate;
};

/// A latent field with a few hyperparameters.
struct LatentModel {
  std::shared_ptr<const FieldStructure> field;
  Coordinates hyperparameters;
  /// By coordinate.
  std::vector<AxisKind> kinds;
  /// Recomputes the stored values that depend on the hyperparameters.
  Routine refresh;
  /// The terms of the log density that the field is not in, and those that are constant.
  Total rest;
  double logConstant = 0;

  /// The terms that are not quadratic, each with its log density.
  ProjectionSet likelihoods;
  /// Whether all are known to be log-concave, so that the field has one mode.
  bool concave = true;
  /// Those whose marginals are wanted, each with a monotone function.
  ProjectionSet readouts;

  /// The program's cells, and all that a State needs.
  std::size_t cellCount = 0;
  std::size_t memorySize = 0;
};

} // namespace lacewing::runtime
