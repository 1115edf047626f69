#pragma once
#include "runtime/mcmc/Target.h"
#include "runtime/model/Coordinates.h"
#include "runtime/model/Routine.h"

namespace lacewing::runtime {

/// Consecutive cells.
struct CellRun {
  Cell first = 0;
  std::int32_t count = 0;
};

/// Normal effects that are sampled on the scale of their approximate conditional distribution,
/// which removes the funnel between them and their precision (as Kleppe 2019). With a prior exp(h x
/// - t x²/2), and the rest of the density close to exp(linear x - information x²/2),
///     x = (h + linear) / (t + information) + u / sqrt(t + information).
/// No information gives the non-centred form, and much gives the centred one. The map is exact
/// whatever the two are; they are tuned in warm-up.
struct Rescaling {
  std::vector<Cell> effects;
  /// Of the first effect; those of the others follow.
  Cell information = 0;
  Cell linear = 0;
  /// Adds the slope and the curvature of the rest of the density to the cells `shifts` after each
  /// effect.
  Routine measure;
  std::array<Cell, 2> shifts{};
  /// Sets each u from its x.
  Routine standardise;
};

/// The log density of a block of continuous unknowns, with its gradient.
struct GradientModel {
  Coordinates coordinates;
  /// The first coordinates, which are few enough to share a dense metric.
  std::size_t denseCount = 0;
  /// Computes whatever depends on the coordinates' cells.
  Routine refresh;
  /// After `refresh`, sums the log density and adds to the adjoint of each cell.
  Total density;
  /// How far after its cell each adjoint lies, and those that must be cleared first.
  Cell adjointShift = 0;
  std::vector<CellRun> adjoints;
  Rescaling rescaling;
};

/// A GradientModel in one chain's state.
class ModelTarget final : public Target {
public:
  ModelTarget(const GradientModel &description, State &chain) : model(description), state(chain) {}

  [[nodiscard]] std::size_t dimension() const override { return model.coordinates.size(); }

  double evaluate(std::span<const double> position, std::span<double> gradient) override {
    const double logJacobian = model.coordinates.write(position, state);
    for (const auto [first, count] : model.adjoints)
      std::fill_n(&state[first], count, 0);
    model.refresh.run(state);
    const double logDensity = model.density.evaluate(state) + logJacobian;
    model.coordinates.pullBack(position, state, model.adjointShift, gradient);
    return logDensity < INFINITY ? logDensity : -INFINITY;
  }

private:
  const GradientModel &model;
  State &state;
};

} // namespace lacewing::runtime
