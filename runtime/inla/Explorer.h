#pragma once
#include "runtime/inla/Mixture.h"
#include "runtime/inla/PairTerms.h"
#include "runtime/inla/Propagation.h"
#include "runtime/model/Watch.h"

namespace lacewing::runtime {

/// What is kept of the approximation at one value of the hyperparameters.
struct DesignPoint {
  std::vector<double> position;
  /// It includes `pairs.third`.
  double logDensity = 0;
  PairTerms::Sums pairs;
  double quadratureError = 0;
  /// By readout.
  std::vector<SkewedNormal> marginals;
  /// Its weight in a rule of integration, as a logarithm.
  double logVolume = 0;
};

/// All that one thread needs to approximate the field.
struct Conditional {
  Conditional(const LatentModel &model, State &state) : laplace(model, state) {}
  /// The readouts under the field's last inverse, for the given mean, without skewness.
  [[nodiscard]] std::vector<SkewedNormal> marginals(std::span<const double> mean);

  Laplace laplace;
  Propagation propagation{laplace};
  PairTerms pairs{laplace};
};

/// Approximates the field at many values of the hyperparameters. Each result depends only on its
/// request, and so not on the number of threads.
class Explorer {
public:
  Explorer(const LatentModel &model, State &state, int threads, const Watch &watcher);

  /// Fits the field at the hyperparameters' mode, and learns there what serves for all points.
  /// Returns false if it fails.
  [[nodiscard]] bool centreOn(std::span<const double> position, double widestSd);

  /// Learns how the field changes with each hyperparameter, which gives better starts as long as
  /// the change is nearly linear.
  void findTrends(std::span<const double> steps);

  struct Request {
    std::vector<double> position;
    std::shared_ptr<const Sites> start;
    Propagation::Effort effort;
  };
  struct Visit {
    DesignPoint point;
    std::shared_ptr<const Sites> sites;
  };
  [[nodiscard]] std::vector<Visit> visit(std::span<const Request> requests, bool keepSites);
  /// Leaves `main` at this position. Nothing if the approximation fails there.
  [[nodiscard]] std::optional<Sites> settle(std::span<const double> position, double slack = 3);
  /// As Conditional::marginals, with the skewness at the centre, which changes little.
  [[nodiscard]] std::vector<SkewedNormal> marginals(Conditional &at, const Sites &sites) const;

  /// Of one visit, in nanoseconds.
  [[nodiscard]] double work() const;

  Conditional main;
  const Watch &watch;
  std::shared_ptr<const Sites> centre;
  PairTerms::Shapes shapes;
  double expansion = 0;
  /// Whether the quadrature that serves at the centre should be checked away from it.
  bool doubtsRule = true;

private:
  [[nodiscard]] Sites predict(Sites sites, std::span<const double> position) const;
  [[nodiscard]] Visit visit(Conditional &worker, const Request &request, bool keepSites) const;

  struct Helper {
    State state;
    std::optional<Conditional> conditional;
  };
  std::vector<std::unique_ptr<Helper>> helpers;
  std::size_t mostThreads;
  int probes = 2;
  /// By hyperparameter, or none.
  std::vector<Sites> trends;
};

} // namespace lacewing::runtime
