#include "runtime/inla/Classical.h"

#include "runtime/math/Vectors.h"

#include <numeric>

namespace lacewing::runtime {
namespace {

/// The mean moves by S A'(l''' v) / 2.
std::vector<SkewedNormal> simplifiedMarginals(Conditional &at) {
  constexpr double kStep = 0.1;
  Laplace &laplace = at.laplace;
  const Projections &rows = laplace.likelihoods;
  Tilted local{rows.zeros(), rows.zeros()};
  rows.levels(local.centre);
  rows.variances(local.variance);
  local.tabulate(rows, hermiteRule(0));
  local.third = local.fourth = rows.zeros();
  std::vector<double> values = rows.zeros();
  for (const auto &[z, weight] : {std::pair(-2, -0.5), {-1, 1.0}, {1, -1.0}, {2, 0.5}}) {
    rows.apply(local.centre, z * kStep, local.sd, values);
    addMultiple(local.third, weight / (kStep * kStep * kStep), values);
  }
  for (std::size_t k = 0; k < rows.size(); ++k)
    values[k] = local.third[k] / (2 * local.sd[k]);
  std::vector<double> mean = laplace.field.zeros();
  rows.multiplyTransposed(values, mean);
  laplace.field.factor.solve(mean);
  addMultiple(mean, 1, laplace.mode);
  std::vector<SkewedNormal> marginals = at.marginals(mean);
  at.pairs.take(local);
  const std::vector<double> skewness = at.pairs.shapes(marginals).skewness;
  for (std::size_t k = 0; k < marginals.size(); ++k)
    marginals[k].skewness = skewness[k];
  return marginals;
}

/// The Laplace approximation of the density of form' x at the value that x gives it.
double logDensityAcross(Laplace &laplace, std::span<const double> form, std::vector<double> x) {
  constexpr int kMostSteps = 30;
  Field &field = laplace.field;
  std::vector<double> gradient = field.zeros();
  for (int iteration = 0; iteration < kMostSteps; ++iteration) {
    const double value = laplace.expandAt(x);
    if (!std::isfinite(value) || !field.factorise())
      break;
    field.gradient(gradient);
    std::vector<double> step = gradient, along(form.begin(), form.end());
    field.factor.solve(step);
    field.factor.solve(along);
    const double variance = dot(form, along);
    addMultiple(step, -dot(form, step) / variance, along);
    const double distance = dot(gradient, step);
    if (distance < 1e-6)
      return value + laplace.logVolume() - std::log(variance) / 2;
    addMultiple(x, 1, step);
  }
  return -INFINITY;
}

/// The moments are taken by quadrature about the simplified marginals.
std::vector<SkewedNormal> laplaceMarginals(Conditional &at, const Watch &watch) {
  Laplace &laplace = at.laplace;
  const std::vector<SkewedNormal> gaussian = at.marginals(laplace.mode);
  std::vector<SkewedNormal> marginals = simplifiedMarginals(at);
  const HermiteRule &rule = hermiteRule(1);
  for (std::size_t k = 0; k < marginals.size() && !watch.mustStop(); ++k) {
    const SkewedNormal guess = marginals[k];
    std::vector<double> unit = laplace.readouts.zeros(), form = laplace.field.zeros();
    unit[k] = 1;
    laplace.readouts.multiplyTransposed(unit, form);
    const double top = laplace.expandAt(laplace.mode);
    if (guess.sd == 0 || !laplace.field.factorise())
      continue;
    const double reference = top + laplace.logVolume() - std::log(guess.sd);
    std::vector<double> along = form;
    laplace.field.factor.solve(along);
    std::vector<SkewedNormal> atoms;
    std::vector<double> weights;
    for (std::size_t node = 0; node < rule.nodes.size(); ++node) {
      const double z = rule.nodes[node];
      atoms.push_back({guess.mean + z * guess.sd, 0});
      std::vector<double> x = laplace.mode;
      addMultiple(x, (atoms.back().mean - gaussian[k].mean) / (guess.sd * guess.sd), along);
      weights.push_back(rule.weights[node] *
                        std::exp(logDensityAcross(laplace, form, x) - reference + z * z / 2));
    }
    scale(weights, 1 / std::accumulate(weights.begin(), weights.end(), 0.0));
    marginals[k] = Mixture(atoms, weights).whole;
  }
  return marginals;
}

} // namespace

std::vector<SkewedNormal> classicalMarginals(Conditional &at, Strategy strategy,
                                             const Watch &watch) {
  at.laplace.field.invert();
  if (strategy == Strategy::Gaussian || at.laplace.likelihoods.size() == 0)
    return at.marginals(at.laplace.mode);
  return strategy == Strategy::Simplified ? simplifiedMarginals(at) : laplaceMarginals(at, watch);
}

} // namespace lacewing::runtime
