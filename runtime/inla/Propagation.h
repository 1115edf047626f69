#pragma once
#include "runtime/inla/Laplace.h"
#include "runtime/inla/Tilted.h"

namespace lacewing::runtime {

/// A Gaussian approximation of the field, in which each likelihood is shift eta - precision eta²
/// / 2.
struct Sites {
  /// The hyperparameters that it is for.
  std::vector<double> position;
  std::vector<double> mean;
  std::vector<double> shift;
  std::vector<double> precision;
  /// The Gauss-Hermite rule that they need.
  int level = 0;

  /// Adds a multiple of the vectors that describe the field.
  void add(double times, const Sites &change);
};

/// Corrects the Laplace approximation by expectation propagation, with all sites updated at once
/// (Minka 2001; Cseke and Heskes 2011). Each likelihood's quadratic is chosen so that its predictor
/// has the mean and variance that it would have under the likelihood itself. That takes in, to all
/// orders, every term of the Laplace expansion that links no two likelihoods.
class Propagation {
public:
  explicit Propagation(Laplace &approximation);

  /// The Taylor expansions at the mode that Laplace has just found.
  [[nodiscard]] Sites atMode();

  struct Effort {
    /// A multiple of the usual squared distance from the fixed point.
    double slack = 1;
    /// Whether to check the rule against a finer one, and change to that if they differ.
    bool refine = true;
  };
  /// As Laplace::approximate, from `sites`, which it updates. It leaves the field inverted.
  [[nodiscard]] double fit(std::span<const double> position, Sites &sites, Effort effort);

  /// These are about the last fit: the likelihoods, and the error of their integrals, in sd.
  Tilted tilted;
  double quadratureError = 0;
  /// How far the likelihoods' curvature changes over the spread of their predictors. Each order of
  /// the expansion is about this much smaller than the last.
  [[nodiscard]] double expansion(const Sites &sites) const;

private:
  [[nodiscard]] double iterate(Sites &sites, Effort effort);
  /// Makes the field the one that `sites` give. Returns Laplace's formula at its mean.
  [[nodiscard]] double impose(Sites &sites);
  void findSlopes(const Sites &sites);
  struct Match {
    double logMass;
    double distance;
  };
  /// Finds the changes in the sites, and the `step` by which they would move the mean.
  [[nodiscard]] Match match(const Sites &sites, int level);

  Laplace &laplace;
  Field &field;
  const Projections &rows;
  std::vector<double> slopes, pull, step;
};

} // namespace lacewing::runtime
