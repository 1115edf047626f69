#include "runtime/inla/Explorer.h"

#include <future>

namespace lacewing::runtime {

std::vector<SkewedNormal> Conditional::marginals(std::span<const double> mean) {
  const Projections &readouts = laplace.readouts;
  std::vector<double> levels = readouts.zeros(), variances = levels;
  laplace.field.write(mean);
  readouts.levels(levels);
  readouts.variances(variances);
  std::vector<SkewedNormal> result(readouts.size());
  for (std::size_t k = 0; k < result.size(); ++k)
    result[k] = {levels[k], std::sqrt(std::max(variances[k], 0.0))};
  return result;
}

Explorer::Explorer(const LatentModel &model, State &state, int threads, const Watch &watcher)
    : main(model, state), watch(watcher), mostThreads(threads) {}

bool Explorer::centreOn(std::span<const double> position, double widestSd) {
  if (!std::isfinite(main.laplace.approximate(position)))
    return false;
  Sites sites = main.propagation.atMode();
  if (!std::isfinite(main.propagation.fit(position, sites, {})))
    return false;
  expansion = main.propagation.expansion(sites);
  main.pairs.take(main.propagation.tilted);
  shapes = main.pairs.shapes(main.marginals(sites.mean));
  // An error in the log density matters as far as it changes over the hyperparameters' posterior.
  constexpr double kMostNoise = 0.02, kNegligible = 1e-3;
  const double share = std::min(1.0, 2 * widestSd);
  doubtsRule = widestSd > 0.05 || sites.level > 0;
  const PairTerms::Sums trial = main.pairs.sums(widestSd < 0.05 ? 2 : 6);
  const double noise = trial.noise * share / kMostNoise;
  const bool small = std::abs(trial.third) + std::abs(trial.fourth) + trial.noise < kNegligible;
  probes = small && widestSd < 0.2 ? 0 : 2 * static_cast<int>(std::fmin(noise * noise / 2, 31)) + 2;
  centre = std::make_shared<const Sites>(std::move(sites));
  return true;
}

void Explorer::findTrends(std::span<const double> steps) {
  std::vector<Sites> found;
  for (std::size_t axis = 0; axis < steps.size(); ++axis) {
    std::vector<double> position = centre->position;
    position[axis] += steps[axis];
    std::optional<Sites> next = settle(position);
    if (!next)
      return;
    next->add(-1, *centre);
    next->add(1 / steps[axis] - 1, Sites(*next));
    found.push_back(std::move(*next));
  }
  trends = std::move(found);
}

Sites Explorer::predict(Sites sites, std::span<const double> position) const {
  for (std::size_t axis = 0; axis < trends.size(); ++axis)
    if (position[axis] != sites.position[axis])
      sites.add(position[axis] - sites.position[axis], trends[axis]);
  return sites;
}

double Explorer::work() const {
  const double newton = newtonWork(main.laplace.field);
  const auto rows = static_cast<double>(main.laplace.likelihoods.size());
  return 2000 +
         (rows == 0 ? 3 * newton : (6 + 0.5 * probes) * newton + (60 << centre->level) * rows);
}

std::vector<SkewedNormal> Explorer::marginals(Conditional &at, const Sites &sites) const {
  std::vector<SkewedNormal> result = at.marginals(sites.mean);
  for (std::size_t k = 0; k < result.size(); ++k)
    result[k].skewness = shapes.skewness[k];
  return result;
}

std::optional<Sites> Explorer::settle(std::span<const double> position, double slack) {
  Sites sites = predict(*centre, position);
  if (watch.mustStop() ||
      !std::isfinite(main.propagation.fit(position, sites, {slack, doubtsRule})))
    return std::nullopt;
  return sites;
}

Explorer::Visit Explorer::visit(Conditional &worker, const Request &request, bool keepSites) const {
  DesignPoint point{request.position, -INFINITY};
  if (watch.mustStop())
    return {point};
  Sites sites = predict(*request.start, request.position);
  point.logDensity = worker.propagation.fit(request.position, sites, request.effort);
  if (!std::isfinite(point.logDensity))
    return {point};
  point.quadratureError = worker.propagation.quadratureError;
  if (probes > 0) {
    worker.pairs.take(worker.propagation.tilted);
    point.pairs = worker.pairs.sums(probes);
  }
  point.logDensity += point.pairs.third;
  point.marginals = marginals(worker, sites);
  return {std::move(point), keepSites ? std::make_shared<const Sites>(std::move(sites)) : nullptr};
}

std::vector<Explorer::Visit> Explorer::visit(std::span<const Request> requests, bool keepSites) {
  // In nanoseconds: enough to pay for a thread and its copy of the field.
  constexpr double kLeastShare = 5e6;
  watch.progress("integrating", 0.5);
  const auto shares =
      static_cast<std::size_t>(work() * static_cast<double>(requests.size()) / kLeastShare);
  const std::size_t threads = std::min({mostThreads, requests.size() / 3, shares});
  std::vector<Visit> visits(requests.size());
  std::atomic<std::size_t> next = 0;
  const auto serve = [&](Conditional &worker) {
    for (std::size_t k = next++; k < requests.size(); k = next++)
      visits[k] = visit(worker, requests[k], keepSites);
  };
  const LatentModel &model = main.laplace.model;
  const State &state = main.laplace.state;
  while (helpers.size() + 1 < threads)
    helpers.push_back(std::make_unique<Helper>(
        State({state.memory(), model.cellCount}, model.memorySize, state.random)));
  std::vector<std::future<void>> running;
  for (std::size_t k = 0; k + 1 < threads; ++k)
    running.push_back(std::async(std::launch::async, [&, &helper = *helpers[k]] {
      serve(helper.conditional ? *helper.conditional
                               : helper.conditional.emplace(model, helper.state));
    }));
  serve(main);
  for (std::future<void> &helper : running)
    helper.get();
  return visits;
}

} // namespace lacewing::runtime
