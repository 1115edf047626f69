#include "runtime/mcmc/BlockMetropolis.h"

#include "runtime/math/Matrix.h"
#include "runtime/mcmc/Archive.h"

#include <numeric>

namespace lacewing::runtime {
namespace {

class BlockMetropolis final : public Sampler {
public:
  BlockMetropolis(State &chain, std::shared_ptr<const BlockModel> shared)
      : Sampler(chain), model(std::move(shared)), size(model->coordinates.size()), position(size),
        proposal(size), noise(size), jump(size), covariance(size * size), factor(size * size) {
    for (std::size_t k = 0; k < size; ++k)
      covariance[k * (size + 1)] = model->width ? *model->width * *model->width : 0.01;
    choleskyFactor(covariance, factor);
  }

  void beginWarmup(int iterations) override {
    Sampler::beginWarmup(iterations);
    adaptations = 0;
  }

private:
  void transferTuning(Archive &archive) override { archive(covariance, factor, adaptations); }

  double evaluate(std::span<const double> point) {
    const double logJacobian = model->coordinates.write(point, state);
    model->refresh.run(state);
    const double value = model->density.evaluate(state) + logJacobian;
    return std::isfinite(value) ? value : -INFINITY;
  }

  /// A random walk needs about `size` proposals for each move of one sd.
  void move() override {
    model->coordinates.read(state, position);
    double current = model->density.evaluate(state) + model->coordinates.write(position, state);
    bool accepted = true;
    for (std::size_t round = 0; round < (model->width ? 1 : 2 * size); ++round) {
      state.random.fillNormal(noise);
      for (std::size_t i = 0; i < size; ++i) {
        jump[i] = 0;
        for (std::size_t j = 0; j <= i; ++j)
          jump[i] += factor[i + size * j] * noise[j];
        proposal[i] = position[i] + jump[i];
      }
      const double proposed = evaluate(proposal);
      tally.invalid += proposed == -INFINITY ? 1 : 0;
      const double chance = std::exp(std::min(0.0, proposed - current));
      accepted = state.random.uniform() < chance;
      ++tally.proposals;
      if (accepted) {
        ++tally.accepted;
        position.swap(proposal);
        current = proposed;
      }

      if (adapting > 0 && !model->width)
        adapt(chance);
    }
    if (!accepted)
      evaluate(position);
  }

  /// Stretches or shrinks the proposal along the direction just tried.
  void adapt(double chance) {
    const double gain =
        std::min(1.0, 2 * static_cast<double>(size) * std::pow(++adaptations, -0.6));
    const double weight = gain * (chance - 0.234) /
                          std::inner_product(noise.begin(), noise.end(), noise.begin(), 0.0);
    for (std::size_t j = 0; j < size; ++j)
      for (std::size_t i = 0; i < size; ++i)
        covariance[i + size * j] += weight * (jump[i] * jump[j]);
    choleskyFactor(covariance, factor);
  }

  std::shared_ptr<const BlockModel> model;
  std::size_t size;
  std::vector<double> position;
  std::vector<double> proposal;
  std::vector<double> noise;
  std::vector<double> jump;
  std::vector<double> covariance;
  std::vector<double> factor;
  double adaptations = 0;
};

} // namespace

SamplerFactory blockMetropolisSampler(BlockModel model) {
  return factoryOf<BlockMetropolis>(std::move(model));
}

} // namespace lacewing::runtime
