#include "runtime/mcmc/Whitening.h"

#include "runtime/math/Vectors.h"
#include "runtime/mcmc/Archive.h"

#include <utility>

namespace lacewing::runtime {

Whitening::Whitening(const WhitenedModel &description, State &chain, Target &density)
    : model(description), state(chain), target(density),
      conditionalSd(description.pattern->size(), 1) {
  const SparsePattern &pattern = *model.pattern;
  const std::vector<double> zeros(pattern.size());
  rest = next = {zeros, zeros, std::vector<double>(pattern.slotCount())};
  for (std::int32_t i = 0; i < pattern.size(); ++i) {
    diagonalSlots.push_back(pattern.slot(i, i));
    rest.curvature[diagonalSlots.back()] = 1;
  }
  if (!model.field)
    return;
  overField = field.emplace(model.field, state).zeros();
  for (const auto &[i, j] : field->pattern().entries())
    if (model.fieldPlaces[i] >= 0 && model.fieldPlaces[j] >= 0)
      fieldSlots.emplace_back(field->pattern().slot(i, j),
                              pattern.slot(model.fieldPlaces[i], model.fieldPlaces[j]));
}

void Whitening::enter(const Frame &frame) {
  if (std::exchange(entered, &frame) == &frame)
    return;
  model.scales.write(frame.scales, state);
  model.refreshScales.run(state);
}

void Whitening::expandField(std::span<const double> x) {
  if (!field)
    return;
  const std::vector<Cell> &cells = field->model().cells;
  for (std::size_t k = 0; k < cells.size(); ++k)
    state[cells[k]] = model.fieldPlaces[k] < 0 ? 0 : x[model.fieldPlaces[k]];
  field->model().prepare.run(state);
  field->model().expand.routine.run(state);
}

void Whitening::addFieldSlope(double times, std::span<double> out) {
  if (!field)
    return;
  field->gradient(overField);
  for (std::size_t k = 0; k < model.fieldPlaces.size(); ++k)
    if (model.fieldPlaces[k] >= 0)
      out[model.fieldPlaces[k]] += times * overField[k];
}

void Whitening::addFieldCurvature(double times, std::span<double> out) {
  if (!field)
    return;
  const std::span<const double> values = field->assemble();
  for (const auto &[from, to] : fieldSlots)
    out[to] += times * values[from];
}

bool Whitening::prepare(Frame &frame) {
  constexpr double kMostSdFromZero = 1e12;
  entered = &frame;
  frame.logDensity = model.scales.write(frame.scales, state);
  model.refreshScales.run(state);
  frame.logDensity += model.scaleDensity.evaluate(state);
  if (!std::isfinite(frame.logDensity))
    return false;
  expandField(rest.anchor);
  precision = rest.curvature;
  addFieldCurvature(1, precision);
  double farthest = 0; // squared, in sd from zero
  for (std::size_t i = 0; i < diagonalSlots.size(); ++i)
    farthest = std::max(farthest, precision[diagonalSlots[i]] * rest.anchor[i] * rest.anchor[i]);
  frame.isNearRounding = 1e3 * farthest > kMostSdFromZero * kMostSdFromZero;
  if (farthest > kMostSdFromZero * kMostSdFromZero)
    return false;
  if (!frame.factor.factorise(precision) && !factoriseDamped(frame))
    return false;
  frame.shift = rest.slope;
  addFieldSlope(1, frame.shift);
  frame.factor.colourTransposed(frame.shift);
  return true;
}

/// The map must exist wherever the posterior does, concave or not.
bool Whitening::factoriseDamped(Frame &frame) {
  constexpr double kLeastCurvature = 1e-8;
  for (const double damping : {1e-6, 1e-3, 0.05, 0.3, 1.0, 3.0, 10.0, 1e2, 1e3, 1e4}) {
    for (const std::int32_t slot : diagonalSlots)
      precision[slot] =
          (1 + damping) * (precision[slot] == 0 ? kLeastCurvature : std::abs(precision[slot]));
    if (frame.factor.factorise(precision))
      return true;
  }
  return false;
}

void Whitening::colour(Frame &frame, std::span<const double> u, std::span<double> x) const {
  std::ranges::copy(u, x.begin());
  addMultiple(x, 1, frame.shift);
  frame.factor.colour(x);
  addMultiple(x, 1, rest.anchor);
}

void Whitening::whiten(Frame &frame, std::span<const double> x, std::span<double> u) const {
  std::ranges::copy(x, u.begin());
  addMultiple(u, -1, rest.anchor);
  frame.factor.whiten(u);
  addMultiple(u, -1, frame.shift);
}

void Whitening::observeSlope(const Point &point) {

  addMultiple(next.anchor, 1, point.position);
  addMultiple(next.slope, 1, point.gradient);
  expandField(point.position);
  addFieldSlope(-1, next.slope);
  ++slopeCount;
}

void Whitening::observeCurvature(const Point &point) {

  precision.assign(next.curvature.size(), 0);
  if (!model.hessian->evaluate(target, point.position, point.gradient, conditionalSd, precision))
    return;
  for (std::size_t i = 0; i < diagonalSlots.size(); ++i)
    conditionalSd[i] =
        std::min(1 / std::sqrt(std::abs(precision[diagonalSlots[i]])), 100 * conditionalSd[i]);
  expandField(point.position);
  addFieldCurvature(-1, precision);
  // Across a constraint the curvature may be zero, which the error of differences could make
  // negative.
  for (const std::vector<std::int32_t> &sum : model.sums)
    for (const std::int32_t i : sum)
      precision[diagonalSlots[i]] += 1e-4 * std::abs(precision[diagonalSlots[i]]);
  addMultiple(next.curvature, 1, precision);
  ++curvatureCount;
}

void Whitening::update() {
  const auto adopt = [](std::vector<double> &sums, double count, std::vector<double> &means) {
    if (count == 0)
      return;
    scale(sums, 1 / count);
    means.swap(sums);
    std::ranges::fill(sums, 0);
  };
  adopt(next.anchor, slopeCount, rest.anchor);
  adopt(next.slope, std::exchange(slopeCount, 0), rest.slope);
  adopt(next.curvature, std::exchange(curvatureCount, 0), rest.curvature);
  anchorAtZero();
}

bool Whitening::anchorVanished(std::span<const double> x) {
  const std::size_t before = vanishing.size();
  for (std::int32_t i = 0; i < std::ssize(x); ++i)
    if (std::abs(x[i]) < 1e-3 * std::abs(rest.anchor[i]))
      vanishing.push_back(i);
  // Part of a sum that is held at zero cannot be moved alone.
  for (const std::vector<std::int32_t> &sum : model.sums)
    if (!std::ranges::all_of(
            sum, [&](std::int32_t i) { return std::abs(x[i]) <= 1e-3 * std::abs(rest.anchor[i]); }))
      vanishing.resize(before);
  anchorAtZero();
  return vanishing.size() > before;
}

void Whitening::anchorAtZero() {
  if (vanishing.empty())
    return;
  std::vector<double> removed(rest.anchor.size());
  for (const std::int32_t i : vanishing)
    removed[i] += std::exchange(rest.anchor[i], 0);
  for (const auto &[i, j] : model.pattern->entries()) {
    const double curvature = rest.curvature[model.pattern->slot(i, j)];
    rest.slope[i] += curvature * removed[j];
    rest.slope[j] += i == j ? 0 : curvature * removed[i];
  }
}

void Whitening::transfer(Archive &archive) {
  archive(rest, next, slopeCount, curvatureCount, conditionalSd, vanishing);
}

} // namespace lacewing::runtime
