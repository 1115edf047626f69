#pragma once
#include "runtime/mcmc/Sampler.h"

namespace lacewing::runtime {

/// A Gibbs step whose whole draw a routine makes.
[[nodiscard]] inline SamplerFactory routineSampler(Routine draw) {
  class RoutineSampler final : public Sampler {
  public:
    RoutineSampler(State &chain, std::shared_ptr<const Routine> shared)
        : Sampler(chain), routine(std::move(shared)) {}

  private:
    void move() override { routine->run(state); }
    void transferTuning(Archive &) override {}
    std::shared_ptr<const Routine> routine;
  };
  return factoryOf<RoutineSampler>(std::move(draw));
}

} // namespace lacewing::runtime
