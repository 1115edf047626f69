#include "runtime/inla/Criteria.h"

#include "runtime/math/Vectors.h"

namespace lacewing::runtime {
namespace {

/// Posterior means, by observation.
class Averages {
public:
  Averages(const InlaModel &model, Laplace &laplace)
      : rows(model.observations, laplace.field, laplace.state),
        distributions(model.distributions, laplace.field, laplace.state), sums(rows.size()),
        tilted{rows.zeros(), rows.zeros()} {}

  /// The field must be at its mean, and inverted.
  void add(double weight) {
    rows.levels(tilted.centre);
    rows.variances(tilted.variance);
    tilted.tabulate(rows, hermiteRule(3));
    findOwnSites();
    total += weight;
    const std::vector<double> below = probabilitiesBelow();
    for (std::size_t k = 0; k < rows.size(); ++k)
      addRow(k, weight, below.empty() ? 0 : below[k]);
  }

  /// The hyperparameters must be at their mean.
  [[nodiscard]] Criteria finish() const {
    std::vector<double> atMean = rows.zeros();
    std::ranges::transform(sums, atMean.begin(),
                           [&](const Sums &s) { return s.predictor / total; });
    rows.apply(atMean, atMean);
    Criteria criteria;
    for (std::size_t k = 0; k < rows.size(); ++k) {
      const Sums &s = sums[k];
      const double offset = s.logs / total, meanLog = s.origin + offset;
      const double variance = s.squaredLogs / total - offset * offset;
      criteria.dicParameters += 2 * (atMean[k] - meanLog);
      criteria.dic += 2 * atMean[k] - 4 * meanLog;
      criteria.waicParameters += variance;
      criteria.waic += 2 * (variance - s.origin - std::log(s.likelihood / total));
      const bool sound = s.skipped < 1e-3 * total;
      criteria.logCpo.push_back(sound ? s.origin - std::log(s.reciprocal / total) : NAN);
      if (distributions.size() > 0)
        criteria.pit.push_back(sound ? s.below / s.reciprocal : NAN);
    }
    return criteria;
  }

private:
  /// Likelihoods are relative to exp(origin).
  struct Sums {
    double origin = NAN;
    double predictor = 0, logs = 0, squaredLogs = 0, likelihood = 0, reciprocal = 0, below = 0;
    /// The weight of the points at which the others say too little.
    double skipped = 0;
  };

  /// The quadratic that stands for each observation in its predictor's marginal. The field's own
  /// sites will not do, since observations may have been merged, or be normal.
  void findOwnSites() {
    constexpr int kMostSweeps = 20;
    const std::size_t size = rows.size();
    slope = precision = rows.zeros();
    for (std::size_t k = 0; k < size; ++k) {
      const double step = tilted.rule->nodes[1] * tilted.sd[k];
      const double above = tilted.table[size + k], under = tilted.table[2 * size + k];
      slope[k] = (above - under) / (2 * step);
      precision[k] = (2 * tilted.table[k] - above - under) / step / step;
    }
    for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
      tilted.integrate(slope, precision);
      double largest = 0;
      for (std::size_t k = 0; k < size; ++k)
        largest = std::max({largest, std::abs(tilted.slopeChange[k]) * tilted.sd[k],
                            std::abs(tilted.precisionChange[k]) * tilted.variance[k]});
      if (largest < 1e-5)
        break;
      addMultiple(slope, 1, tilted.slopeChange);
      addMultiple(precision, 1, tilted.precisionChange);
    }
  }

  /// The share of the predictor's precision that the other observations and the prior give.
  [[nodiscard]] double shareOfOthers(std::size_t k) const {
    const double share = 1 - precision[k] * tilted.variance[k];
    return share > 1e-4 ? share : NAN;
  }

  /// The distribution function is steep where the observation outweighs the others, so the rule is
  /// a fine trapezoid over the predictor's distribution without it.
  [[nodiscard]] std::vector<double> probabilitiesBelow() const {
    constexpr double kReach = 6;
    std::vector<double> below = distributions.zeros(), mean = below, sd = below, values = below;
    double least = 1;
    for (std::size_t k = 0; k < below.size(); ++k) {
      mean[k] = tilted.centre[k] - slope[k] * tilted.variance[k] / shareOfOthers(k);
      sd[k] = tilted.sd[k] / std::sqrt(shareOfOthers(k));
      least = std::fmin(least, shareOfOthers(k));
    }
    const double step = std::max(0.02, 0.7 * std::sqrt(least));
    double mass = 0;
    for (double z = -kReach; z <= kReach && !below.empty(); z += step) {
      distributions.apply(mean, z, sd, values);
      addMultiple(below, std::exp(-z * z / 2), values);
      mass += std::exp(-z * z / 2);
    }
    scale(below, 1 / mass);
    return below;
  }

  void addRow(std::size_t k, double weight, double below) {
    Sums &s = sums[k];
    const double atCentre = tilted.table[k];
    if (std::isnan(s.origin))
      s.origin = atCentre;
    s.predictor += weight * tilted.centre[k];
    for (std::size_t node = 0; node < tilted.rule->nodes.size(); ++node) {
      const double d = tilted.rule->nodes[node] * tilted.sd[k];
      const double value = tilted.table[node * rows.size() + k];
      const double share = weight * tilted.rule->weights[node] / tilted.mass[k] *
                           std::exp(value - atCentre + d * (precision[k] * d / 2 - slope[k]));
      if (share == 0)
        continue;
      s.logs += share * (value - s.origin);
      s.squaredLogs += share * (value - s.origin) * (value - s.origin);
      s.likelihood += share * std::exp(value - s.origin);
    }
    // 1 / CPO is the mean of the reciprocal likelihood, which cancels all but the quadratic.
    const double others = shareOfOthers(k);
    if (std::isnan(others)) {
      s.skipped += weight;
      return;
    }
    const double reciprocal =
        weight / (tilted.mass[k] * std::sqrt(others)) *
        std::exp(slope[k] * slope[k] * tilted.variance[k] / (2 * others) + s.origin - atCentre);
    s.reciprocal += reciprocal;
    s.below += reciprocal * below;
  }

  const Projections rows;
  const Projections distributions;
  std::vector<Sums> sums;
  double total = 0;
  Tilted tilted;
  std::vector<double> slope, precision;
};

} // namespace

std::optional<Criteria> findCriteria(const InlaModel &model, Explorer &explorer,
                                     const Weighted &design) {
  Laplace &laplace = explorer.main.laplace;
  Averages averages(model, laplace);
  for (std::size_t k = 0; k < design.points.size(); ++k) {
    explorer.watch.progress("criteria", double(k) / double(design.points.size()));
    const std::optional<Sites> sites = explorer.settle(design.points[k].position, 0.01);
    if (!sites)
      return std::nullopt;
    laplace.field.write(sites->mean);
    averages.add(design.weights[k]);
  }
  const std::vector<double> mean = design.moments().mean;
  static_cast<void>(laplace.place(std::span(mean).first(model.latent.hyperparameters.size())));
  return averages.finish();
}

} // namespace lacewing::runtime
