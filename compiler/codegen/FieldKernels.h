#pragma once
#include "compiler/analysis/LatentField.h"
#include "compiler/codegen/Workshop.h"
#include "runtime/inla/LatentModel.h"

namespace lacewing {

/// The design matrices of a field and the derivatives of its terms. Only a latent Gaussian model
/// gets the value of the log density, which a Gaussian draw does not need.
[[nodiscard]] runtime::FieldModel buildField(Workshop &workshop, const LatentField &field,
                                             FieldKind kind);

/// The same, a step at a time.
class FieldBuilder {
public:
  /// The field is `cells`, which are among those of `field`.
  FieldBuilder(Workshop &shared, const UnknownSet &field, std::vector<ir::Cell> cells);

  void add(const FieldTerm &term, FieldKind kind);
  /// Adds a predictor that the density need not read, so that its variance can be found. Its
  /// function is left to setFunction.
  [[nodiscard]] runtime::Projection project(const FieldTerm::Predictor &predictor,
                                            std::int64_t rows, std::vector<ir::Loop> &locate);
  /// `form` is in the placeholder `predictor`.
  void setFunction(runtime::Projection &projection, const ir::Expr &form, int predictor,
                   std::int64_t rows, ir::Backend &backend);
  [[nodiscard]] runtime::FieldModel finish();

  runtime::FieldModel model;
  /// By cell.
  std::vector<std::int32_t> indexOf;
  /// One for each term that is not quadratic.
  std::vector<runtime::Projection> likelihoods;

private:
  [[nodiscard]] std::vector<runtime::FieldModel::Predictor::Entry>
  entriesOf(const FieldTerm::Predictor &predictor);
  /// Filled at each expansion, so that INLA may overwrite it.
  [[nodiscard]] runtime::RowValues everyRow(const ir::Expr &value);
  /// Filled no more often than its value can change.
  [[nodiscard]] runtime::RowValues series(const ir::Expr &value);

  Workshop &workshop;
  const UnknownSet &unknowns;
  /// Of the term being added.
  std::int64_t count = 0;
  ir::ExprMap<runtime::RowValues> known;
  std::vector<ir::Loop> setUp;
  std::vector<ir::Loop> prepare;
  /// A loop for each term, and further ones for values that are the same in each row.
  std::vector<ir::Loop> expand;
  std::vector<ir::Loop> varying;
};

} // namespace lacewing
