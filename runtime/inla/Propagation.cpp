#include "runtime/inla/Propagation.h"

#include "runtime/math/Products.h"
#include "runtime/math/Vectors.h"

#include <cfloat>
#include <utility>

namespace lacewing::runtime {

void Sites::add(double times, const Sites &change) {
  addMultiple(mean, times, change.mean);
  addMultiple(shift, times, change.shift);
  addMultiple(precision, times, change.precision);
}

Propagation::Propagation(Laplace &approximation)
    : tilted{approximation.likelihoods.zeros(), approximation.likelihoods.zeros()},
      laplace(approximation), field(laplace.field), rows(laplace.likelihoods), pull(field.zeros()),
      step(pull) {}

Sites Propagation::atMode() {
  Sites sites{{}, laplace.mode, rows.zeros(), rows.zeros()};
  rows.readDerivatives(sites.shift, sites.precision);
  rows.levels(tilted.centre);
  addProducts(sites.shift, 1, sites.precision, tilted.centre);
  return sites;
}

double Propagation::fit(std::span<const double> position, Sites &sites, Effort effort) {
  quadratureError = 0;
  const double prior = laplace.place(position);
  if (!std::isfinite(prior))
    return -INFINITY;
  laplace.mode = sites.mean;
  sites.position.assign(position.begin(), position.end());
  if (const double value = rows.size() > 0 ? iterate(sites, effort) : NAN; std::isfinite(value))
    return prior + value;
  // There is no line search, so a start that is too far off gives way to the mode.
  const double atTheMode = laplace.findMode();
  if (!std::isfinite(atTheMode))
    return -INFINITY;
  const Sites last = std::exchange(sites, atMode());
  sites.position = last.position;
  sites.level = last.level;
  if (rows.size() > 0)
    return prior + iterate(sites, {effort.slack, true});
  field.invert();
  return prior + atTheMode;
}

void Propagation::findSlopes(const Sites &sites) {
  slopes = sites.shift;
  addProducts(slopes, -1, sites.precision, tilted.centre);
}

double Propagation::impose(Sites &sites) {
  findSlopes(sites);
  rows.writeDerivatives(slopes, sites.precision);
  if (!field.factorise())
    return -INFINITY;
  field.gradient(step);
  field.factor.solve(step);
  addMultiple(sites.mean, 1, step);
  const double value = laplace.expandAt(sites.mean) + laplace.logVolume();
  rows.levels(tilted.centre);
  field.invert();
  rows.variances(tilted.variance);
  findSlopes(sites);
  return value;
}

Propagation::Match Propagation::match(const Sites &sites, int level) {
  tilted.tabulate(rows, hermiteRule(level));
  tilted.integrate(slopes, sites.precision);
  rows.multiplyTransposed(tilted.slopeChange, pull);
  step = pull;
  field.factor.solve(step);
  // With D the change in Q, this bounds tr(S D S D) / 4.
  double spread = 0;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const double change = tilted.precisionChange[k] * tilted.variance[k];
    spread += change * change /
              (std::abs(sites.precision[k]) * tilted.variance[k] + std::abs(change) + 1e-12);
  }
  return {logOfProduct(tilted.mass), dot(pull, step) + spread / 4};
}

double Propagation::iterate(Sites &sites, Effort effort) {
  constexpr int kMostSweeps = 60;
  constexpr double kMostQuadratureError = 0.01;
  laplace.expandAt(sites.mean);
  rows.levels(tilted.centre);
  // In sd. The more rows share the distance, the less of it falls on any one marginal.
  const double usual = std::min(3e-4 + 3e-6 * static_cast<double>(rows.size()), 0.01);
  const double tolerance = std::min(effort.slack * usual, 0.1);
  double damping = 1;
  double lastDistance = INFINITY;
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    const double value = impose(sites);
    Match found = std::isfinite(value) ? match(sites, sites.level) : Match{NAN, NAN};
    if (!std::isfinite(found.logMass + found.distance))
      break;
    bool done = found.distance < tolerance;
    if (effort.refine && (done || sweep % 8 == 7)) {
      const Match coarse = std::exchange(found, match(sites, sites.level + 1));
      quadratureError = std::abs(found.logMass - coarse.logMass) +
                        std::max(0.0, std::sqrt(found.distance) - std::sqrt(coarse.distance));
      if (!(quadratureError < kMostQuadratureError) && sites.level + 1 < kFinestRule) {
        ++sites.level;
        done = false;
        lastDistance = INFINITY;
      }
    }
    if (!done && found.distance > 0.7 * lastDistance)
      damping = std::max(0.6 * damping, 0.2);
    lastDistance = found.distance;
    addMultiple(sites.precision, damping, tilted.precisionChange);
    addMultiple(sites.shift, damping, tilted.slopeChange);
    addProducts(sites.shift, damping, tilted.precisionChange, tilted.centre);
    if (done) {
      addMultiple(sites.mean, damping, step);
      return std::isfinite(found.logMass) ? value + found.logMass : -INFINITY;
    }
  }
  return -INFINITY;
}

double Propagation::expansion(const Sites &sites) const {
  double change = 0;
  for (std::size_t k = 0; k < rows.size(); ++k)
    change += std::abs(tilted.fourth[k]) + tilted.third[k] * tilted.third[k];
  return change / (std::abs(dot(sites.precision, tilted.variance)) + DBL_MIN);
}

} // namespace lacewing::runtime
