#pragma once
#include "compiler/analysis/Smoothness.h"
#include "compiler/codegen/GradientKernels.h"
#include "test/unit/ir/Compiling.h"
#include "test/unit/model/Differences.h"

namespace lacewing::test {

/// The log density of a program and its gradient in all the unknowns, as NUTS sees them.
class Posterior {
public:
  enum class Effects { AsWritten, Rescaled };

  Posterior(ir::Program bound, ir::Backend &backend, Effects effects = Effects::AsWritten)
      : program(std::move(bound)), dependence(program), workshop(dependence, backend),
        model(build(effects)), state(program.values, workshop.memorySize(), {1, 0}) {
    backend.finish();
  }

  [[nodiscard]] bool isSmooth() const { return findRoughUnknowns(dependence).empty(); }

  /// The coordinates at which the only unknown has these values.
  [[nodiscard]] Values positionOf(const std::string &name, const Values &values) const {
    std::ranges::copy(values, &state[arrayNamed(program, name).base]);
    Values coordinates(model.coordinates.size());
    model.coordinates.read(state, coordinates);
    return coordinates;
  }

  std::pair<double, Values> valueAndGradient(const Values &at) {
    Values gradient(at.size());
    const double value = runtime::ModelTarget(model, state).evaluate(at, gradient);
    return {value, gradient};
  }

  testing::AssertionResult gradientMatchesDifferences(const Values &at) {
    const auto [value, gradient] = valueAndGradient(at);
    if (!std::isfinite(value))
      return testing::AssertionFailure() << "the log density is " << value;
    const auto valueAt = [&](const Values &near) { return valueAndGradient(near).first; };
    return areClose(gradient, differences(valueAt, at), 1e-6);
  }

private:
  runtime::GradientModel build(Effects effects) {
    UnknownSet all;
    std::vector<NormalEffects> rescaled;
    for (int unknown = 0; unknown < std::ssize(program.unknowns); ++unknown) {
      all.insert(unknown);
      if (effects == Effects::Rescaled)
        if (std::optional<NormalEffects> found = findNormalEffects(dependence, unknown))
          rescaled.push_back(std::move(*found));
    }
    return buildGradient(workshop, {all, {}, rescaled});
  }

  const ir::Program program;
  const Dependence dependence;
  Workshop workshop;

public:
  const runtime::GradientModel model;
  runtime::State state;
};

} // namespace lacewing::test
