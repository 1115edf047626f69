#include "runtime/inla/Laplace.h"

#include "runtime/math/FarMass.h"
#include "runtime/math/Vectors.h"

#include <numbers>
#include <utility>

namespace lacewing::runtime {

Laplace::Laplace(const LatentModel &description, State &memory)
    : model(description), state(memory), field(description.field, memory),
      likelihoods(model.likelihoods, field, state), readouts(model.readouts, field, state),
      mode(field.zeros()), gradient(mode) {
  field.read(mode);
  const double logRootTwoPi = std::log(2 * std::numbers::pi) / 2;
  logUnitVolume = static_cast<double>(field.size()) * logRootTwoPi;
  for (const std::vector<std::int32_t> &group : field.model().sums) {
    const auto count = static_cast<double>(group.size());
    logUnitVolume += std::log(count) / 2 - logRootTwoPi;
    double total = 0;
    for (const std::int32_t index : group)
      total += mode[index];
    for (const std::int32_t index : group)
      mode[index] -= total / count;
  }
}

double Laplace::approximate(std::span<const double> position) {
  const double prior = place(position);
  return std::isfinite(prior) ? prior + findMode() : -INFINITY;
}

double Laplace::place(std::span<const double> position) {
  const double logJacobian = model.hyperparameters.write(position, state);
  model.refresh.run(state);
  field.model().prepare.run(state);
  return logJacobian + model.rest.evaluate(state) + model.logConstant;
}

double Laplace::expandAt(std::span<const double> values) {
  field.write(values);
  return field.model().expand.evaluate(state);
}

double Laplace::findMode() {
  constexpr int kMostSteps = 200;
  // The squared distance from the mode, in sd. The second is accepted when rounding stops progress.
  constexpr double kClose = 1e-9;
  constexpr double kCloseEnough = 1e-4;
  x = mode;
  double value = expandAt(x);
  double lastDistance = INFINITY;
  for (int iteration = 0; iteration < kMostSteps && std::isfinite(value); ++iteration) {
    const bool definite = (iteration > 0 && likelihoods.size() == 0) || field.factorise();
    if (!definite && (model.concave || !factoriseUphill()))
      break;
    field.gradient(gradient);
    step = gradient;
    field.factor.solve(step);
    const double distance = dot(gradient, step);
    if (distance < kClose || (distance < kCloseEnough && distance > 0.5 * lastDistance)) {
      if (!definite)
        break;
      mode.swap(x);
      return value + logVolume();
    }
    lastDistance = distance;
    // Near the mode the full step is right, and the gain may be lost in rounding.
    const double least = definite && distance < 0.01 ? -INFINITY : value;
    for (double length = 1; length > 1e-12; length /= 4) {
      trial = x;
      addMultiple(trial, length, step);
      value = expandAt(trial);
      if (value > least)
        break;
    }
    x.swap(trial);
  }
  return -INFINITY;
}

bool Laplace::factoriseUphill() {
  std::vector<double> slopes = likelihoods.zeros(), precisions = slopes;
  likelihoods.readDerivatives(slopes, precisions);
  for (std::size_t k = 0; k < slopes.size(); ++k)
    if (precisions[k] < 0)
      precisions[k] = std::max(-precisions[k], slopes[k] * slopes[k] / 2);
  likelihoods.writeDerivatives(slopes, precisions);
  return field.factorise();
}

// Each start moves all elements at once, so it tries every part of the field that may have a second
// mode of its own.
bool Laplace::isOnlyMode() {
  const std::vector<double> found = mode;
  std::vector<std::vector<double>> starts{found, field.zeros()};
  scale(starts[0], -1);
  Random random(0, 0);
  for (const double sds : {3, 8, 20, 50, 150}) {
    std::vector<double> offset = field.zeros();
    random.fillNormal(std::span(offset).first(field.size()));
    for (double &z : std::span(offset).first(field.size()))
      z = std::copysign(1, z);
    field.factor.colour(offset);
    for (const double side : {-1, 1})
      addMultiple(starts.emplace_back(found), side * sds, offset);
  }
  return std::ranges::all_of(starts, [&](const std::vector<double> &start) {
    mode = start;
    const bool converged = std::isfinite(findMode());
    std::vector<double> gap = std::exchange(mode, found);
    if (!converged)
      return true;
    addMultiple(gap, -1, found);
    field.factor.whiten(gap);
    return dot(gap, gap) < 0.1;
  });
}

bool Laplace::hasFarMass() {
  expandAt(mode);
  const std::span<const double> precision = field.assemble();
  std::vector<double> sds(std::min<std::size_t>(field.size(), kMostProbed));
  for (std::int32_t i = 0; i < std::ssize(sds); ++i)
    sds[i] = 1 / std::sqrt(precision[field.pattern().slot(i, i)]);
  x = mode;
  const auto logDensity = [&](std::span<const double> first) {
    std::ranges::copy(first, x.begin());
    return expandAt(x);
  };
  return !findFarMass(logDensity, std::span(mode).first(sds.size()), sds, true).empty();
}

double newtonWork(const Field &field) {
  const SparsePattern::Work work = field.pattern().work();
  double total = work.factorise + 2 * work.substitute;
  for (const FieldModel::Predictor &predictor : field.model().predictors) {
    const auto entries = static_cast<double>(predictor.entries.size());
    total += predictor.rows * (2 + entries + 0.2 * entries * entries);
  }
  return total;
}

} // namespace lacewing::runtime
