#pragma once
#include "runtime/model/Coordinates.h"
#include "runtime/model/Field.h"

#include <array>

namespace lacewing::runtime {

/// A latent field with a few real hyperparameters.
struct LatentModel {
  std::shared_ptr<const FieldStructure> field;
  std::vector<Cell> hyperparameters;
  std::vector<Interval> intervals;
  /// Recomputes the stored values that depend on the hyperparameters.
  Routine refresh;
  /// The terms of the log density that the field is not in.
  Total rest;
};

/// The field given one value of the hyperparameters: its Gaussian approximation at the mode, and
/// the next terms of the expansion about it.
///
/// Below, l is a likelihood term as a function of its predictor, S = Q⁻¹, C = A S A' and v = diag
/// C.
class Laplace {
public:
  Laplace(const LatentModel &description, State &memory);

  /// Finds the mode by Newton's method, for hyperparameters on their unconstrained scale. Returns
  /// the Laplace approximation of their log posterior density, or minus infinity if there is no
  /// mode.
  double approximate(std::span<const double> position);

  /// What follows is about the last successful approximate().
  struct Correction {
    /// The terms of the next order in the log density: with s = A'(l''' v), they are
    ///   sum l'''' v² / 8,   s' S s / 8,   sum_ij l_i''' l_j''' C_ij³ / 12.
    std::array<double, 3> terms{};
    /// The mode plus S s / 2.
    std::vector<double> mean;
  };
  [[nodiscard]] Correction correct();

  /// These need correct() first.
  [[nodiscard]] double sd(std::int32_t index) const { return std::sqrt(field.variance(index)); }
  /// To first order: sum l''' cov(eta, x)³ / sd³.
  [[nodiscard]] double skewness(std::int32_t index);

  struct Residuals {
    /// How far the likelihoods' curvature changes over the spread of their predictors. Each order
    /// of the expansion is about this much smaller than the last.
    double expansion = 0;
    /// The largest error left in a corrected mean or an sd, in sd.
    double field = 0;
  };
  /// Checks the elements `indices` by Gauss-Hermite quadrature over each predictor: the expected
  /// gradient should vanish at the true mean, and the expected curvature is near the true
  /// precision. Spoils the approximation.
  [[nodiscard]] Residuals check(const Correction &correction,
                                std::span<const std::int32_t> indices);

  Field field;

private:
  /// A term that is not quadratic.
  struct Likelihood {
    const FieldModel::Likelihood &series;
    int predictor;
    std::vector<double> variance;
    /// Scratch, by row.
    std::vector<double> first;
    std::vector<double> second;
  };
  [[nodiscard]] double findMode();
  [[nodiscard]] double thirdOrderNorm();
  /// Replaces the likelihoods' slopes and curvatures by their means, for x centred where it is now.
  void averageOverPredictors();
  [[nodiscard]] std::span<double> rows(const Likelihood &likelihood, Series series) const;
  [[nodiscard]] std::span<double> curvatures(const Likelihood &likelihood) const;

  const LatentModel &model;
  State &state;
  std::vector<Likelihood> likelihoods;
  /// The last mode found, from which the next search starts.
  std::vector<double> mode;
};

} // namespace lacewing::runtime
