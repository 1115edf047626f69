#include "runtime/inla/Laplace.h"

#include "runtime/math/Vectors.h"

#include <cfloat>

namespace lacewing::runtime {
namespace {

/// The seven-point Gauss-Hermite rule for a standard normal.
constexpr std::array kNodes{0.0,
                            1.1544053947399682,
                            -1.1544053947399682,
                            2.366759410734541,
                            -2.366759410734541,
                            3.750439717725742,
                            -3.750439717725742};
constexpr std::array kWeights{0.45714285714285713,   0.24012317860501270,  0.24012317860501270,
                              0.030757123967586496,  0.030757123967586496, 0.00054826885597221779,
                              0.00054826885597221779};

} // namespace

Laplace::Laplace(const LatentModel &description, State &memory)
    : field(description.field, memory), model(description), state(memory), mode(field.zeros()) {
  field.read(mode);
  for (const FieldModel::Likelihood &series : field.model().likelihoods) {
    const int predictor = field.model().curvatures[series.curvature].a;
    const std::vector<double> byRow(field.model().predictors[predictor].rows);
    likelihoods.push_back({series, predictor, byRow, byRow, byRow});
  }
}

std::span<double> Laplace::rows(const Likelihood &likelihood, Series series) const {
  return {&state[series.first], likelihood.variance.size()};
}

std::span<double> Laplace::curvatures(const Likelihood &likelihood) const {
  return rows(likelihood, field.model().curvatures[likelihood.series.curvature].value);
}

double Laplace::approximate(std::span<const double> position) {
  double logDensity = 0;
  for (std::size_t k = 0; k < position.size(); ++k) {
    const Interval::Image image = model.intervals[k].constrain(position[k]);
    state[model.hyperparameters[k]] = image.value;
    logDensity += image.logSlope;
  }
  model.refresh.run(state);
  logDensity += model.rest.evaluate(state);
  if (!std::isfinite(logDensity))
    return -INFINITY;
  field.model().prepare.run(state);
  logDensity += findMode();
  return std::isfinite(logDensity) ? logDensity - 0.5 * field.factor.logDeterminant() : -INFINITY;
}

double Laplace::findMode() {
  constexpr int kMostSteps = 200;
  // The squared distance from the mode, in sd. The second is accepted when rounding stops progress.
  constexpr double kClose = 1e-10;
  constexpr double kCloseEnough = 1e-4;
  std::vector<double> x = mode;
  std::vector<double> gradient = field.zeros();
  std::vector<double> step = field.zeros();
  std::vector<double> trial = field.zeros();
  field.write(x);
  double value = field.model().expand.evaluate(state);
  double lastDistance = INFINITY;
  for (int iteration = 0; iteration < kMostSteps && std::isfinite(value); ++iteration) {
    if ((iteration == 0 || !likelihoods.empty()) && !field.factorise())
      break;
    field.gradient(gradient);
    step = gradient;
    field.factor.solve(step);
    const double distance = dot(gradient, step);
    if (distance < kClose || (distance < kCloseEnough && distance > 0.5 * lastDistance)) {
      mode = std::move(x);
      return value;
    }
    lastDistance = distance;
    // Near the mode the full step is right, and the gain may be lost in rounding.
    const double least = distance < 0.01 ? -INFINITY : value;
    for (double length = 1; length > 1e-12; length /= 4) {
      for (std::size_t k = 0; k < field.size(); ++k)
        trial[k] = x[k] + length * step[k];
      field.write(trial);
      value = field.model().expand.evaluate(state);
      if (value > least)
        break;
    }
    x.swap(trial);
  }
  return -INFINITY;
}

Laplace::Correction Laplace::correct() {
  field.invert();
  Correction correction{{}, mode};
  if (likelihoods.empty())
    return correction;
  std::vector<double> pull = field.zeros();
  for (Likelihood &likelihood : likelihoods) {
    std::vector<double> &variance = likelihood.variance;
    field.predictorVariances(likelihood.series.curvature, variance);
    const std::span<const double> third = rows(likelihood, likelihood.series.third);
    const std::span<const double> fourth = rows(likelihood, likelihood.series.fourth);
    for (std::size_t row = 0; row < variance.size(); ++row) {
      likelihood.first[row] = third[row] * variance[row];
      correction.terms[0] += fourth[row] * variance[row] * variance[row] / 8;
    }
    field.addTransposed(likelihood.predictor, likelihood.first.data(), 1, pull);
  }
  std::vector<double> shift = pull;
  field.factor.solve(shift);
  correction.terms[1] = dot(pull, shift) / 8;
  correction.terms[2] = thirdOrderNorm() / 12;
  for (std::size_t k = 0; k < field.size(); ++k)
    correction.mean[k] += shift[k] / 2;
  return correction;
}

// The double sum is the mean of b' S b, where b = A'(l''' Az Az') for independent z, z' ~ N(0, S).
// Random signs serve as well as normals and are exact for independent effects. They are the same at
// each call, so the estimate is deterministic and smooth in the hyperparameters.
double Laplace::thirdOrderNorm() {
  const std::size_t probes = std::clamp<std::size_t>(4000 / field.size(), 1, 64);
  Random signs(0, 0);
  std::vector<double> z = field.zeros();
  std::vector<double> b = field.zeros();
  double total = 0;
  for (std::size_t probe = 0; probe < probes; ++probe) {
    for (const auto side : {&Likelihood::first, &Likelihood::second}) {
      std::uint64_t bits = 0;
      for (std::size_t k = 0; k < field.size(); ++k, bits >>= 1) {
        bits = k % 64 == 0 ? signs.bits() : bits;
        z[k] = static_cast<double>(bits & 1) * 2 - 1;
      }
      field.factor.colour(z);
      for (Likelihood &likelihood : likelihoods)
        field.multiply(likelihood.predictor, z, likelihood.*side);
    }
    std::ranges::fill(b, 0);
    for (Likelihood &likelihood : likelihoods) {
      const std::span<const double> third = rows(likelihood, likelihood.series.third);
      for (std::size_t row = 0; row < third.size(); ++row)
        likelihood.first[row] *= third[row] * likelihood.second[row];
      field.addTransposed(likelihood.predictor, likelihood.first.data(), 1, b);
    }
    z = b;
    field.factor.solve(z);
    total += dot(b, z);
  }
  return total / static_cast<double>(probes);
}

double Laplace::skewness(std::int32_t index) {
  if (likelihoods.empty())
    return 0;
  std::vector<double> covariance = field.zeros();
  covariance[index] = 1 / sd(index);
  field.factor.solve(covariance);
  double total = 0;
  for (Likelihood &likelihood : likelihoods) {
    std::vector<double> &c = likelihood.first;
    field.multiply(likelihood.predictor, covariance, c);
    const std::span<const double> third = rows(likelihood, likelihood.series.third);
    for (std::size_t row = 0; row < c.size(); ++row)
      total += third[row] * c[row] * c[row] * c[row];
  }
  return total;
}

void Laplace::averageOverPredictors() {
  const auto slopes = [&](const Likelihood &likelihood) {
    return rows(likelihood, field.model().predictors[likelihood.predictor].slope);
  };
  for (std::size_t node = 0; node < kNodes.size(); ++node) {
    for (const Likelihood &likelihood : likelihoods)
      std::ranges::transform(likelihood.variance, &state[likelihood.series.shift.first],
                             [&](double variance) { return kNodes[node] * std::sqrt(variance); });
    field.model().expand.evaluate(state);
    for (Likelihood &likelihood : likelihoods) {
      const auto add = [&](double sum, double value) {
        return (node > 0 ? sum : 0) + kWeights[node] * value;
      };
      std::ranges::transform(likelihood.first, slopes(likelihood), likelihood.first.begin(), add);
      std::ranges::transform(likelihood.second, curvatures(likelihood), likelihood.second.begin(),
                             add);
    }
  }
  for (const Likelihood &likelihood : likelihoods) {
    std::ranges::fill(rows(likelihood, likelihood.series.shift), 0);
    std::ranges::copy(likelihood.first, slopes(likelihood).begin());
    std::ranges::copy(likelihood.second, curvatures(likelihood).begin());
  }
}

Laplace::Residuals Laplace::check(const Correction &correction,
                                  std::span<const std::int32_t> indices) {
  if (likelihoods.empty())
    return {};
  std::vector<std::vector<double>> atMode;
  for (const Likelihood &likelihood : likelihoods)
    atMode.emplace_back(curvatures(likelihood).begin(), curvatures(likelihood).end());
  averageOverPredictors();
  double change = 0;
  double scale = DBL_MIN;
  for (std::size_t k = 0; k < likelihoods.size(); ++k)
    for (std::size_t row = 0; row < atMode[k].size(); ++row) {
      const double variance = likelihoods[k].variance[row];
      change += variance * std::abs(likelihoods[k].second[row] - atMode[k][row]);
      scale += variance * std::abs(atMode[k][row]);
    }
  Residuals residuals{2 * change / scale};

  std::vector<double> before;
  for (const std::int32_t index : indices)
    before.push_back(sd(index));
  field.write(correction.mean);
  averageOverPredictors();
  if (!std::isfinite(change) || !field.factorise())
    return {INFINITY, INFINITY};
  std::vector<double> step = field.zeros();
  field.gradient(step);
  field.factor.solve(step);
  field.invert();
  for (std::size_t k = 0; k < indices.size(); ++k) {
    const double error =
        (std::abs(step[indices[k]]) + std::abs(sd(indices[k]) - before[k])) / before[k];
    residuals.field = error <= residuals.field ? residuals.field : error;
  }
  return residuals;
}

} // namespace lacewing::runtime
