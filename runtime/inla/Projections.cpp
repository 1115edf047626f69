#include "runtime/inla/Projections.h"

#include "runtime/math/Vectors.h"

namespace lacewing::runtime {

Projections::Projections(const ProjectionSet &description, Field &owner, State &memory)
    : set(description), field(owner), state(memory) {
  for (const Projection &projection : set.plates) {
    const int predictor = field.model().curvatures[projection.curvature].a;
    const std::size_t count = field.model().predictors[predictor].rows;
    plates.push_back({projection, predictor, total, count});
    total += count;
  }
}

void Projections::multiply(std::span<const double> x, std::span<double> out) const {
  for (const Plate &plate : plates)
    field.multiply(plate.predictor, x, plate.of(out));
}

void Projections::multiplyTransposed(std::span<const double> weights, std::span<double> x) const {
  std::ranges::fill(x, 0);
  for (const Plate &plate : plates)
    field.addTransposed(plate.predictor, &weights[plate.first], 1, x);
}

void Projections::levels(std::span<double> out) const {
  set.locate.run(state);
  for (const Plate &plate : plates)
    std::copy_n(&state[plate.projection.level], plate.count, &out[plate.first]);
}

void Projections::variances(std::span<double> out) const {
  for (const Plate &plate : plates)
    field.predictorVariances(plate.projection.curvature, plate.of(out));
}

void Projections::apply(std::span<const double> centre, double step, std::span<const double> spread,
                        std::span<double> out) const {
  for (const Plate &plate : plates) {
    const std::span arguments(&state[plate.projection.argument], plate.count);
    for (std::size_t k = 0; k < plate.count; ++k)
      arguments[k] = centre[plate.first + k] + (step == 0 ? 0 : step * spread[plate.first + k]);
    plate.projection.function.run(state);
    std::copy_n(&state[plate.projection.value], plate.count, &out[plate.first]);
  }
}

bool Projections::transforms() const {
  return std::ranges::any_of(set.plates, [](const Projection &p) { return !p.function.empty(); });
}

double *Projections::slopesOf(const Plate &plate) const {
  return &state[field.model().predictors[plate.predictor].slope.first];
}

double *Projections::curvaturesOf(const Plate &plate) const {
  return &state[field.model().curvatures[plate.projection.curvature].value.first];
}

void Projections::readDerivatives(std::span<double> slopes, std::span<double> precisions) const {
  for (const Plate &plate : plates) {
    std::copy_n(slopesOf(plate), plate.count, &slopes[plate.first]);
    std::copy_n(curvaturesOf(plate), plate.count, &precisions[plate.first]);
  }
  scale(precisions, -1);
}

void Projections::writeDerivatives(std::span<const double> slopes,
                                   std::span<const double> precisions) const {
  for (const Plate &plate : plates) {
    std::ranges::copy(plate.of(slopes), slopesOf(plate));
    std::ranges::transform(plate.of(precisions), curvaturesOf(plate), std::negate());
  }
}

} // namespace lacewing::runtime
