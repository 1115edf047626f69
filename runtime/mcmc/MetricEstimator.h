#pragma once
#include "runtime/mcmc/Metric.h"
#include "runtime/mcmc/Target.h"

#include <cstddef>
#include <span>
#include <vector>

namespace lacewing::runtime {

/// Learns a metric from draws x and their gradients g, as Seyboldt's sampler nutpie does, by
/// minimising the Fisher divergence between the transformed target and a standard normal.
///
/// The inverse mass matrix S solves S cov(g) S = cov(x), which on the diagonal is
/// sqrt(var x / var g). For a normal target that is its covariance however poorly the draws cover
/// it, so a few draws from a chain that has not converged already give a useful metric.
class MetricEstimator {
public:
  MetricEstimator(std::size_t dimension, std::size_t denseCount);

  void observe(std::span<const double> position, std::span<const double> gradient);
  /// Fewer draws than the dense block has coordinates cannot show its shape. If there are too few,
  /// this adds how the gradient changes over `distance` along each of the block's whitened axes.
  void probe(Target &target, std::span<const double> position, std::span<const double> gradient,
             double distance);
  /// Improves the metric with the draws observed, and then forgets them. Where they say nothing, as
  /// for a coordinate that never moved, the metric stays as it was.
  void update();
  /// Forgets the draws and returns to the identity.
  void reset();

  [[nodiscard]] const Metric &metric() const { return metric_; }

  void transfer(Archive &archive);

private:
  /// What is kept of the positions, or of the gradients.
  struct Sample {
    void add(std::span<const double> values, std::size_t denseCount, std::size_t count);

    /// The dense block's part of each draw.
    std::vector<double> dense;
    /// Its change over each probe.
    std::vector<double> probes;
    /// Running means and sums of squared deviations of the other coordinates.
    std::vector<double> means, squares;
  };

  void forgetDraws();

  Metric metric_;
  std::size_t count_ = 0;
  Sample positions_, gradients_;
};

} // namespace lacewing::runtime
