#pragma once
#include "runtime/inla/Laplace.h"
#include "runtime/inla/Mixture.h"
#include "runtime/inla/Tilted.h"

namespace lacewing::runtime {

/// What expectation propagation leaves out: the terms that link two likelihoods (Opper, Paquet and
/// Winther 2013). With S = Q⁻¹, C = A S A', and t and u the third and fourth cumulants of the
/// predictors over the third and fourth powers of their variances, the log density lacks
///   sum over i != j of  t_i t_j C_ij³ / 12  +  u_i u_j C_ij⁴ / 48.
///
/// Such sums are means over independent probes z ~ (0, S), since the products of their predictors
/// have the powers of C as covariances. Probes are made of random signs, which are exact for
/// independent effects. They are the same at each call, so results are deterministic and smooth in
/// the hyperparameters.
class PairTerms {
public:
  explicit PairTerms(Laplace &approximation);

  /// What follows is about these cumulants, under the field's present factor.
  void take(const Tilted &tilted);

  struct Sums {
    double third = 0;
    double fourth = 0;
    /// How `third` changes if only half of the probes are used, and the sd of a single one.
    double half = 0;
    double noise = 0;
  };
  [[nodiscard]] Sums sums(int probes);

  /// By readout, in its sd.
  struct Shapes {
    /// To first order: sum of t_i cov(eta_i, x)³ / sd³.
    std::vector<double> skewness;
    /// How far the terms in t would change the mean and the sd.
    std::vector<double> meanChange;
    std::vector<double> sdChange;
  };
  /// The cost does not grow with the number of readouts, whose marginals it is given.
  [[nodiscard]] Shapes shapes(std::span<const SkewedNormal> marginals);

private:
  void drawSigns(std::span<double> out);
  /// Draws the next probe into `x`, keeping the predictors of the last three.
  void nextProbe();
  /// For the weights w in `product`: the sum over i != j of w_i w_j C_ij.
  [[nodiscard]] double offDiagonal();
  [[nodiscard]] double exactSkewness(std::size_t readout, double sd);

  Laplace &laplace;
  const Projections &rows;
  Random signs{0, 0};
  std::vector<double> t, u, variance;
  std::array<std::vector<double>, 3> eta;
  std::vector<double> product, x;
};

} // namespace lacewing::runtime
