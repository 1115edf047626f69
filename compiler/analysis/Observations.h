#pragma once
#include "compiler/analysis/LatentField.h"
#include "compiler/data/Dataset.h"
#include "compiler/syntax/Ast.h"

/// The observations one by one, as predictive criteria need them.
namespace lacewing {

using MakeTwins = std::function<std::vector<ast::Relation>(const ast::Relation &)>;
/// The model with what `make` gives, in the same loops, for each relation that may be observed.
[[nodiscard]] ast::File withTwins(ast::File file, const Dataset &data, const MakeTwins &make);

/// For `y ~ dfoo(a)` and the prefix "cdf.", the relation `array <- cdf.foo(y, a)`.
[[nodiscard]] ast::Relation functionOfNode(ast::Relation relation, std::string_view prefix,
                                           std::string array);

/// The model with a relation for the distribution function of each variable that may be observed.
[[nodiscard]] ast::File withDistributionFunctions(const ast::File &file, const Dataset &data);

/// The parts of `Program::observations` that belong to data or to censored intervals.
[[nodiscard]] std::vector<ir::Density> observedDensities(const ir::Program &program);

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
