#pragma once
#include "runtime/math/ConstrainedCholesky.h"
#include "runtime/mcmc/GradientModel.h"
#include "runtime/mcmc/SparseHessian.h"
#include "runtime/model/Field.h"

#include <optional>

namespace lacewing::runtime {

/// A posterior in a few scales t, such as variances, and other coordinates x in which it is smooth
/// and may be close to normal.
struct WhitenedModel {
  /// In x, with t as it stands in the state.
  GradientModel gradient;
  Coordinates scales;
  /// Recomputes the stored values that depend on t alone, and sums the terms that do.
  Routine refreshScales;
  Total scaleDensity;
  /// Of the Hessian in x, and the groups of x that add up to zero.
  std::shared_ptr<const SparsePattern> pattern;
  std::shared_ptr<const SparseHessian> hessian;
  ConstrainedCholesky::Groups sums;
  /// The terms that are quadratic in x with coefficients that depend on t, if there are any, and
  /// the place in x of each of their cells: negative for one that is held at zero.
  std::shared_ptr<const FieldStructure> field;
  std::vector<std::int32_t> fieldPlaces;
  /// What moving t costs, and what a step of x does, in gradients of the whole density.
  double scaleWork = 0;
  double stepWork = 0;
  /// There is another plan to turn to.
  bool mayGiveUp = true;
};

/// A position, with the log density and its gradient there.
struct Point {
  explicit Point(std::size_t dimension) : position(dimension), gradient(dimension) {}
  bool evaluate(Target &target) {
    return std::isfinite(logDensity = target.evaluate(position, gradient));
  }

  std::vector<double> position;
  std::vector<double> gradient;
  double logDensity = 0;
};

/// A normal approximation N(m(t), Q(t)⁻¹) to x given t, and so a map x = m(t) + T(t) u under which
/// u is nearly standard normal and independent of t (as Osmundsen, Kleppe and Liesenfeld 2021).
///
/// The terms of the field enter exactly at each t. All others are replaced by one quadratic, which
/// is learned. The map is exact whatever that quadratic is.
class Whitening {
public:
  /// The map at one value of t.
  struct Frame {
    explicit Frame(const WhitenedModel &model)
        : factor(*model.pattern, model.sums), scales(model.scales.size()),
          shift(model.pattern->size()) {}

    ConstrainedCholesky factor;
    std::vector<double> scales;
    /// T⁻¹ (m - anchor).
    std::vector<double> shift;
    /// The terms in t alone, and the log Jacobian of t.
    double logDensity = 0;
    /// Scales a little smaller would be refused, so part of the posterior may be cut off.
    bool isNearRounding = false;
  };

  Whitening(const WhitenedModel &description, State &chain, Target &density);

  /// Completes a frame whose scales are set, and enters it. False where t has no density, or x
  /// could not be told from rounding error.
  [[nodiscard]] bool prepare(Frame &frame);
  /// Puts its scales in the state, as evaluating or observing a point needs.
  void enter(const Frame &frame);
  void colour(Frame &frame, std::span<const double> u, std::span<double> x) const;
  void whiten(Frame &frame, std::span<const double> x, std::span<double> u) const;

  /// Of one coordinate given the others, in the frame last prepared.
  [[nodiscard]] double sdGivenRest(std::size_t i) const {
    return 1 / std::sqrt(precision[diagonalSlots[i]]);
  }

  /// The next quadratic takes its slope at the mean of some points and its curvature from others.
  void observeSlope(const Point &point);
  void observeCurvature(const Point &point);
  /// Puts that quadratic to use, after which frames must be prepared again.
  void update();
  /// Expands this quadratic and all later ones about zero in the coordinates where `x` has shrunk
  /// to nothing beside its usual size, so that rounding no longer limits how small they can be.
  /// Returns whether there are any. The map is otherwise the same, but frames must be prepared
  /// again.
  bool anchorVanished(std::span<const double> x);

  void transfer(Archive &archive);

private:
  struct Quadratic {
    std::vector<double> anchor;
    std::vector<double> slope;
    /// By slot.
    std::vector<double> curvature;
  };
  void anchorAtZero();
  void expandField(std::span<const double> x);
  void addFieldSlope(double times, std::span<double> out);
  void addFieldCurvature(double times, std::span<double> out);
  [[nodiscard]] bool factoriseDamped(Frame &frame);

  const WhitenedModel &model;
  State &state;
  Target &target;
  const Frame *entered = nullptr;
  std::optional<Field> field;
  /// The slot in the field's pattern and in the whole one.
  std::vector<std::pair<std::int32_t, std::int32_t>> fieldSlots;
  std::vector<std::int32_t> diagonalSlots;

  Quadratic rest;
  /// Sums over the points observed.
  Quadratic next;
  double slopeCount = 0;
  double curvatureCount = 0;
  std::vector<double> conditionalSd;
  std::vector<std::int32_t> vanishing;
  std::vector<double> precision;
  std::vector<double> overField;
};

} // namespace lacewing::runtime
