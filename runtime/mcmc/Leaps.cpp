#include "runtime/mcmc/Leaps.h"

#include "runtime/math/Vectors.h"
#include "runtime/mcmc/Archive.h"

namespace lacewing::runtime {
namespace {

class LeapSampler final : public Sampler {
public:
  LeapSampler(State &chain, std::shared_ptr<const MarginalModel> shared)
      : Sampler(chain), model(std::move(shared)), position(model->coordinates.size()) {}

  void beginWarmup(int iterations) override {
    Sampler::beginWarmup(iterations);
    surveyEvery = std::max(iterations / 4, 1);
  }

private:
  void transferTuning(Archive &archive) override { archive(leaps, surveyEvery); }

  double place(std::span<const double> point) {
    const double logJacobian = model->coordinates.write(point, state);
    model->refresh.run(state);
    return logJacobian;
  }

  void move() override {
    // One unknown's leap may make way for another's.
    const bool surveying =
        adapting > 0 && adapting < 4 * surveyEvery && adapting % surveyEvery == 0;
    if (leaps.empty() && !surveying) {
      --state.moves; // what other samplers have cached still holds
      return;
    }
    const LogDensityFunction logDensity = [&](std::span<const double> point) {
      const double logJacobian = place(point);
      return logJacobian + model->density.evaluate(state);
    };
    model->coordinates.read(state, position);
    if (surveying) {
      std::vector<double> here = copyCells();
      if (const auto far = leaps.survey(logDensity, position)) {
        place(*far);
        farPlace = {std::move(here), copyCells()};
      }
    }
    const bool moved = leaps.move(logDensity, position, state.random);
    place(position);
    if (moved)
      model->redraw.run(state);
  }

  std::shared_ptr<const MarginalModel> model;
  std::vector<double> position;
  Leaps leaps;
  int surveyEvery = 1;
};

} // namespace

std::optional<std::vector<double>> Leaps::survey(const LogDensityFunction &logDensity,
                                                 std::span<const double> position) {
  const std::vector<double> guesses(position.size(), 0.1);
  const std::vector<FarMass> found = findFarMass(logDensity, position, guesses, true);
  if (!found.empty())
    *this = {};
  for (const FarMass &far : found)
    if (far.reachable) {
      paths.push_back(far);
      proposals.emplace_back(far.transect);
    }
  return found.empty() ? std::nullopt : std::optional(found[0].place);
}

bool Leaps::move(const LogDensityFunction &logDensity, std::span<double> position,
                 Random &random) const {
  constexpr int kProposals = 3;
  if (empty())
    return false;
  bool moved = false;
  double current = logDensity(position);
  std::vector<double> trial(position.size());
  for (std::size_t k = 0; k < paths.size() && std::isfinite(current); ++k)
    for (int turn = 0; turn < kProposals; ++turn) {
      const FarMass &path = paths[k];
      const double from = position[path.axis];
      const double to = proposals[k].draw(random);
      std::ranges::copy(position, trial.begin());
      addMultiple(trial, int(path.isBeyond(to)) - int(path.isBeyond(from)), path.shift);
      trial[path.axis] = to;
      const double proposed = logDensity(trial);
      const double logRatio =
          proposed - current + proposals[k].logDensity(from) - proposals[k].logDensity(to);
      if (std::isfinite(proposed) && logRatio > -random.exponential()) {
        std::ranges::copy(trial, position.begin());
        current = proposed;
        moved = true;
      }
    }
  return moved;
}

void Leaps::transfer(Archive &archive) { archive(paths, proposals); }

SamplerFactory leapSampler(MarginalModel model) { return factoryOf<LeapSampler>(std::move(model)); }

} // namespace lacewing::runtime
