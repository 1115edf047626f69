#include "runtime/diagnostics/Predictive.h"

#include "runtime/diagnostics/CentredChains.h"
#include "runtime/math/Vectors.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

namespace lacewing::runtime {
namespace {

double sumOf(std::span<const double> values) { return std::reduce(values.begin(), values.end()); }

struct Pareto {
  double shape;
  double scale;
};

/// The generalised Pareto distribution of ascending `excesses`, by the posterior mean of
/// θ = -shape / scale on the grid of Zhang and Stephens (2009).
Pareto fitPareto(std::span<const double> excesses) {
  const auto count = static_cast<double>(excesses.size());
  std::vector<double> logs(excesses.size());
  const auto shapeAt = [&](double theta) {
    std::ranges::transform(excesses, logs.begin(), [&](double x) { return 1 - theta * x; });
    takeLogarithms(logs);
    return sumOf(logs) / count;
  };
  const double quartile = excesses[(excesses.size() + 2) / 4 - 1];
  std::vector<double> thetas(30 + static_cast<std::size_t>(std::sqrt(count)));
  std::vector<double> weights(thetas.size());
  for (std::size_t j = 0; j < thetas.size(); ++j) {
    const double place = static_cast<double>(thetas.size()) / (static_cast<double>(j) + 0.5);
    thetas[j] = 1 / excesses.back() + (1 - std::sqrt(place)) / (3 * quartile);
    const double shape = shapeAt(thetas[j]);
    weights[j] = count * (std::log(-thetas[j] / shape) - shape - 1);
  }
  for (const double highest = std::ranges::max(weights); double &weight : weights)
    weight = std::exp(weight - highest);
  const double theta = dot(thetas, weights) / sumOf(weights);
  const double shape = shapeAt(theta);
  // A prior that is worth ten draws pulls the shape towards a half.
  return {(count * shape + 5) / (count + 10), -shape / theta};
}

/// Replaces ascending weights, which lie between `cutoff` and 1, by the quantiles of their fitted
/// distribution. Returns its shape.
double smoothTail(std::span<double> tail, double cutoff) {
  constexpr std::size_t kShortestTail = 5;
  if (tail.size() < kShortestTail || tail.back() - tail.front() < 1e4 * DBL_EPSILON)
    return kNaN;
  std::vector<double> excesses(tail.begin(), tail.end());
  for (double &excess : excesses)
    excess -= cutoff;
  const auto [shape, scale] = fitPareto(excesses);
  if (!std::isfinite(shape))
    return INFINITY;
  for (std::size_t k = 0; k < tail.size(); ++k) {
    const double p = (static_cast<double>(k) + 0.5) / static_cast<double>(tail.size());
    tail[k] = std::min(cutoff + scale * std::expm1(-shape * std::log1p(-p)) / shape, 1.0);
  }
  return shape;
}

} // namespace

Prediction predictionFrom(std::span<const double> logLikelihoods) {
  const auto count = static_cast<double>(logLikelihoods.size());
  if (count < 2 || !std::isfinite(sumOf(logLikelihoods)))
    return {};
  const auto [least, most] = std::ranges::minmax(logLikelihoods);
  std::vector<double> values(logLikelihoods.size());
  std::ranges::transform(logLikelihoods, values.begin(),
                         [top = most](double x) { return x - top; });
  exponentiate(values);
  Prediction prediction{most + std::log(sumOf(values) / count)};
  std::ranges::copy(logLikelihoods, values.begin());
  centre(values);
  prediction.waic = prediction.fitted - sumOfSquares(values) / (count - 1);

  // A weight is the inverse of the likelihood, here scaled so that the largest is 1.
  std::ranges::transform(logLikelihoods, values.begin(),
                         [low = least](double x) { return low - x; });
  exponentiate(values);
  const double length = std::ceil(std::min(0.2 * count, 3 * std::sqrt(count)));
  const auto cutoff = values.end() - static_cast<std::ptrdiff_t>(length) - 1;
  std::ranges::nth_element(values, cutoff);
  const std::span tail(cutoff + 1, values.end());
  std::ranges::sort(tail);
  const std::vector<double> raw(tail.begin(), tail.end());
  prediction.paretoShape = smoothTail(tail, *cutoff);
  double weighted = count - length;
  for (std::size_t k = 0; k < tail.size(); ++k)
    weighted += raw[k] > 0 ? tail[k] / raw[k] : 1;
  prediction.loo = least + std::log(weighted / sumOf(values));
  return prediction;
}

Estimate totalOf(std::span<const double> terms) {
  if (terms.empty())
    return {0, 0};
  std::vector<double> deviations(terms.begin(), terms.end());
  centre(deviations);
  const auto count = static_cast<double>(terms.size());
  return {sumOf(terms), std::sqrt(count * sumOfSquares(deviations) / (count - 1))};
}

Estimate totalOf(std::span<const Prediction> predictions, double Prediction::*part) {
  std::vector<double> terms(predictions.size());
  std::ranges::transform(predictions, terms.begin(), part);
  return totalOf(terms);
}

} // namespace lacewing::runtime
