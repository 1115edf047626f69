#include "runtime/mcmc/NutsBlock.h"

#include "runtime/mcmc/Archive.h"
#include "runtime/mcmc/Leaps.h"
#include "runtime/mcmc/Nuts.h"

#include <numeric>

namespace lacewing::runtime {
namespace {

constexpr std::array kTargetAcceptances{0.8, 0.95, 0.99};

class NutsBlock final : public Sampler {
public:
  NutsBlock(State &chain, std::shared_ptr<const GradientModel> shared)
      : Sampler(chain), model(std::move(shared)), target(*model, chain),
        position(target.dimension()), nuts(makeNuts()) {}

  void beginWarmup(int iterations) override {
    Sampler::beginWarmup(iterations);
    nuts->beginWarmup(iterations);
    rescalingLength = iterations / 3;
    rescalingSteps = 0;
    surveyAt = (iterations + 1) / 2;
  }

  bool takeSmallerSteps() override {
    if (caution + 1 == kTargetAcceptances.size())
      return false;
    ++caution;
    nuts = makeNuts();
    return true;
  }

private:
  [[nodiscard]] std::unique_ptr<Nuts> makeNuts() const {
    return std::make_unique<Nuts>(target.dimension(),
                                  NutsOptions{.targetAcceptance = kTargetAcceptances.at(caution),
                                              .denseCount = model->denseCount});
  }

  void transferTuning(Archive &archive) override {
    archive(caution, position, lastMove, rescalingLength, rescalingSteps, leaps, surveyAt);
    archive(*nuts);
  }

  void move() override {
    bool changed = state.moves != lastMove;
    if (rescalingSteps < rescalingLength && !model->rescaling.effects.empty()) {
      tuneRescaling();
      changed = true;
    }
    if (changed) {
      model->rescaling.standardise.run(state);
      model->coordinates.read(state, position);
    }
    changed |= leap();
    const NutsReport report = nuts->step(target, position, state.random, changed);
    model->coordinates.write(position, state);
    model->refresh.run(state);
    state[model->density.result] = report.logDensity;
    lastMove = state.moves + 1;
    ++tally.trajectories;
    tally.divergences += report.divergent ? 1 : 0;
    tally.evaluations += report.leapfrogs;
  }

  /// Rescaled effects go along with a leap of their precision. Returns whether there was one.
  bool leap() {
    const bool surveying = leaps.empty() && adapting > 0 && adapting == surveyAt;
    if (leaps.empty() && !surveying)
      return false;
    std::vector<double> point = position;
    std::vector<double> gradient = position;
    const LogDensityFunction logDensity = [&](std::span<const double> first) {
      std::ranges::copy(first, point.begin());
      return target.evaluate(point, gradient);
    };
    const std::span probed = std::span(position).first(std::min(position.size(), kMostProbed));
    if (surveying) {
      std::vector<double> here = copyCells();
      if (const auto far = leaps.survey(logDensity, probed)) {
        std::ranges::copy(*far, point.begin());
        model->coordinates.write(point, state);
        model->refresh.run(state);
        farPlace = {std::move(here), copyCells()};
      }
    }
    return leaps.move(logDensity, probed, state.random);
  }

  /// Averages the quadratic expansions at successive draws, forgetting the early ones.
  void tuneRescaling() {
    const Rescaling &rescaling = model->rescaling;
    const auto [toSlope, toCurvature] = rescaling.shifts;
    for (const Cell cell : rescaling.effects)
      state[cell + toSlope] = state[cell + toCurvature] = 0;
    rescaling.measure.run(state);
    const double weight = std::min(1.0, 6.0 / ++rescalingSteps);
    for (std::int32_t k = 0; k < std::ssize(rescaling.effects); ++k) {
      const Cell cell = rescaling.effects[k];
      const double information = std::max(0.0, -state[cell + toCurvature]);
      const double linear = state[cell + toSlope] + information * state[cell];
      if (!std::isfinite(linear))
        continue;
      state[rescaling.information + k] += weight * (information - state[rescaling.information + k]);
      state[rescaling.linear + k] += weight * (linear - state[rescaling.linear + k]);
    }
    for (const auto [first, count] : rescaling.pooled) {
      double *information = &state[rescaling.information + first];
      std::fill_n(information, count,
                  std::accumulate(information, information + count, 0.0) / count);
      std::fill_n(&state[rescaling.linear + first], count, 0);
    }
  }

  std::shared_ptr<const GradientModel> model;
  ModelTarget target;
  std::vector<double> position;
  std::size_t caution = 0;
  std::unique_ptr<Nuts> nuts;
  std::uint64_t lastMove = ~std::uint64_t{0};
  int rescalingLength = 0;
  int rescalingSteps = 0;
  Leaps leaps;
  /// The steps of warm-up that are left by then.
  int surveyAt = 0;
};

} // namespace

SamplerFactory nutsSampler(GradientModel model) { return factoryOf<NutsBlock>(std::move(model)); }

} // namespace lacewing::runtime
