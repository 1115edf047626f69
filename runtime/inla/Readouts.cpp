#include "runtime/inla/Readouts.h"

#include "runtime/inla/Hermite.h"

namespace lacewing::runtime {
namespace {

/// The means and sds of the readouts' functions, by quadrature at each point of the design.
Weighted::Moments transformedMoments(const Projections &readouts, const Weighted &design,
                                     std::span<const double> medians) {
  Weighted::Moments result{readouts.zeros(), readouts.zeros()};
  std::vector<double> arguments = readouts.zeros(), values = arguments;
  double total = 0;
  for (std::size_t p = 0; p < design.points.size(); ++p) {
    const std::vector<SkewedNormal> &parts = design.points[p].marginals;
    const double widest = std::ranges::max(parts, {}, &SkewedNormal::sd).sd;
    const HermiteRule &rule = hermiteRule(widest < 0.3 ? 0 : (widest < 1 ? 1 : 3));
    for (std::size_t node = 0; node < rule.nodes.size(); ++node) {
      const double weight = design.weights[p] * rule.weights[node];
      if (weight < 1e-13)
        continue;
      std::ranges::transform(parts, arguments.begin(),
                             [&](const SkewedNormal &part) { return part.at(rule.nodes[node]); });
      readouts.apply(arguments, values);
      total += weight;
      for (std::size_t k = 0; k < values.size(); ++k) {
        result.mean[k] += weight * (values[k] - medians[k]);
        result.sd[k] += weight * (values[k] - medians[k]) * (values[k] - medians[k]);
      }
    }
  }
  for (std::size_t k = 0; k < values.size(); ++k) {
    const double offset = result.mean[k] / total;
    result.mean[k] = medians[k] + offset;
    result.sd[k] = std::sqrt(result.sd[k] / total - offset * offset);
  }
  return result;
}

} // namespace

void summariseReadouts(const InlaModel &model, const Projections &readouts, const Weighted &design,
                       std::span<Marginal> marginals) {
  if (readouts.size() == 0)
    return;
  const auto scoresOf = [&](std::size_t readout) {
    return scoresFor(std::size_t(model.readoutMonitors[readout]) < kMostDensities);
  };
  Weighted::Moments moments{readouts.zeros(), readouts.zeros()};
  std::vector<std::vector<double>> quantiles(readouts.size());
  std::vector<SkewedNormal> parts(design.points.size());
  for (std::size_t k = 0; k < readouts.size(); ++k) {
    std::ranges::transform(design.points, parts.begin(),
                           [&](const DesignPoint &point) { return point.marginals[k]; });
    const Mixture mixture(parts, design.weights);
    moments.mean[k] = mixture.whole.mean;
    moments.sd[k] = mixture.whole.sd;
    quantiles[k].reserve(scoresOf(k).size());
    for (const double z : scoresOf(k))
      quantiles[k].push_back(mixture.at(z));
  }
  if (readouts.transforms()) {
    std::vector<double> values = readouts.zeros();
    for (std::size_t score = 0; score < scoresFor(true).size(); ++score) {
      for (std::size_t k = 0; k < values.size(); ++k)
        values[k] = score < quantiles[k].size() ? quantiles[k][score] : moments.mean[k];
      readouts.apply(values, values);
      for (std::size_t k = 0; k < values.size(); ++k)
        if (score < quantiles[k].size())
          quantiles[k][score] = values[k];
    }
    std::ranges::transform(quantiles, values.begin(), [](const auto &own) { return own[1]; });
    moments = transformedMoments(readouts, design, values);
  }
  for (std::size_t k = 0; k < readouts.size(); ++k)
    if (const std::int32_t monitor = model.readoutMonitors[k]; monitor >= 0)
      marginals[monitor] = Marginal::from(moments.mean[k], moments.sd[k], std::move(quantiles[k]));
}

} // namespace lacewing::runtime
