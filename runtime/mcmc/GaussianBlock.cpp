#include "runtime/mcmc/GaussianBlock.h"

namespace lacewing::runtime {
namespace {

class GaussianBlock final : public Sampler {
public:
  GaussianBlock(State &chain, std::shared_ptr<const FieldStructure> structure)
      : Sampler(chain), field(std::move(structure), chain), toMean(field.zeros()),
        noise(field.size()) {}

private:
  void transferTuning(Archive &) override {}

  void move() override {
    field.model().prepare.run(state);
    field.model().expand.routine.run(state);
    if (!field.factorise()) {
      ++tally.failures;
      return;
    }
    // A Newton step from the present value loses less to rounding than solving for the mean
    // outright.
    field.gradient(toMean);
    field.factor.solve(toMean);
    state.random.fillNormal(noise);
    field.factor.colour(noise);
    for (std::size_t k = 0; k < noise.size(); ++k)
      state[field.model().cells[k]] += toMean[k] + noise[k];
  }

  Field field;
  std::vector<double> toMean;
  std::vector<double> noise;
};

} // namespace

SamplerFactory gaussianBlockSampler(FieldModel model) {
  return [structure = std::make_shared<const FieldStructure>(std::move(model))](State &state) {
    return std::make_unique<GaussianBlock>(state, structure);
  };
}

} // namespace lacewing::runtime
