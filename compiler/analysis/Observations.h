#pragma once
#include "compiler/analysis/LatentField.h"
#include "compiler/data/Dataset.h"
#include "compiler/syntax/Ast.h"

/// The observations one by one, as predictive criteria need them.
namespace lacewing {

/// The model with a relation for the distribution function of each variable that may be observed.
[[nodiscard]] ast::File withDistributionFunctions(ast::File file, const Dataset &data);

struct ObservedPlate {
  ir::Density density;
  /// Its log density, in one predictor.
  FieldTerm term;
  /// The probability of a value no greater, in the same predictor.
  std::optional<ir::Expr> below;
};

/// From `Program::observations`. Declined unless each observed node is one term in one predictor.
[[nodiscard]] std::variant<std::vector<ObservedPlate>, Declined>
findObservations(const Dependence &dependence, const UnknownSet &field);

} // namespace lacewing
