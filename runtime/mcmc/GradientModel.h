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
  /// Runs of `effects` that add up to zero. They share one information and have no linear term,
  /// which keeps the sum.
  std::vector<CellRun> pooled;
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

/// A long run of unconstrained cells that is not copied: kernels read it from the sampler's
/// position and write its adjoints to the sampler's gradient. Each access adds the distance held in
/// one of two cells.
struct Window {
  CellRun cells;
  Cell toValues = 0;
  Cell toAdjoints = 0;
  /// Unless one kernel sets all the adjoints outright.
  bool needsClearing = true;
};

/// The log density of a block of continuous unknowns, with its gradient.
struct GradientModel {
  Coordinates coordinates;
  /// The same coordinates in two parts: first those that are copied, then the windows.
  Coordinates copied;
  std::vector<Window> windows;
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
  /// Draws the discrete variables that the density sums out, given the rest of the state.
  Routine redraw;
};

/// A GradientModel in one chain's state.
class ModelTarget final : public Target {
public:
  ModelTarget(const GradientModel &description, State &chain) : model(description), state(chain) {}

  [[nodiscard]] std::size_t dimension() const override { return model.coordinates.size(); }

  double evaluate(std::span<const double> position, std::span<double> gradient) override;

private:
  const GradientModel &model;
  State &state;
};

} // namespace lacewing::runtime
