#include "runtime/inla/Tilted.h"

#include "runtime/math/Lanes.h"
#include "runtime/math/Vectors.h"

namespace lacewing::runtime {
namespace {

constexpr std::size_t kRowsAtOnce = 128;
/// Stands in for the variance of a predictor whose coefficients are all zero.
constexpr double kLeastVariance = 1e-200;

LACEWING_VECTORISED void takeSpreads(std::span<double> variance, double *sd) {
  for (std::size_t k = 0; k < variance.size(); ++k) {
    variance[k] = variance[k] < kLeastVariance ? kLeastVariance : variance[k];
    sd[k] = std::sqrt(variance[k]);
  }
}

LACEWING_VECTORISED void integrateRows(Tilted &t, std::size_t first, std::size_t count,
                                       const double *slope, const double *precision) {
  const double *sd = &t.sd[first];
  const double *atCentre = &t.table[first];
  double sums[5][kRowsAtOnce] = {};
  double ratio[kRowsAtOnce];
  for (std::size_t node = 1; node < t.rule->nodes.size(); ++node) {
    const double z = t.rule->nodes[node];
    const double weight = t.rule->weights[node];
    const double *values = atCentre + node * t.sd.size();
    for (std::size_t k = 0; k < count; ++k)
      ratio[k] = values[k] - atCentre[k] + z * sd[k] * (0.5 * z * sd[k] * precision[k] - slope[k]);
    exponentiate({ratio, count});
    const double w1 = weight * z, w2 = w1 * z, w3 = w2 * z, w4 = w3 * z;
    for (std::size_t k = 0; k < count; ++k) {
      sums[0][k] += weight * ratio[k];
      sums[1][k] += w1 * ratio[k];
      sums[2][k] += w2 * ratio[k];
      sums[3][k] += w3 * ratio[k];
      sums[4][k] += w4 * ratio[k];
    }
  }
  const double centreWeight = t.rule->weights[0];
  for (std::size_t k = 0; k < count; ++k) {
    sums[0][k] += centreWeight;
    const double share = 1 / sums[0][k];
    const double m = sums[1][k] * share, m2 = sums[2][k] * share, m3 = sums[3][k] * share;
    // A rule cannot see a much narrower distribution, so far from the answer the steps are limited.
    const double spread = m2 - m * m;
    const double inverse = 1 / (spread < 0.25 ? 0.25 : spread);
    const double m4 = sums[4][k] * share - m * (4 * m3 - m * (6 * m2 - 3 * m * m));
    const double perSd = 1 / sd[k];
    sums[1][k] = m * inverse * perSd;
    sums[2][k] = (inverse - 1) * perSd * perSd;
    sums[3][k] = (m3 - m * (3 * m2 - 2 * m * m)) * inverse * std::sqrt(inverse);
    sums[4][k] = m4 * inverse * inverse - 3;
  }
  const double *from = sums[0];
  for (std::vector<double> *to :
       {&t.mass, &t.slopeChange, &t.precisionChange, &t.third, &t.fourth}) {
    std::copy_n(from, count, &(*to)[first]);
    from += kRowsAtOnce;
  }
}

} // namespace

void Tilted::tabulate(const Projections &rows, const HermiteRule &nodes) {
  rule = &nodes;
  sd.resize(rows.size());
  takeSpreads(variance, sd.data());
  table.resize(rule->nodes.size() * rows.size());
  for (std::size_t node = 0; node < rule->nodes.size(); ++node)
    rows.apply(centre, rule->nodes[node], sd,
               std::span(table).subspan(node * rows.size(), rows.size()));
}

void Tilted::integrate(std::span<const double> slope, std::span<const double> precision) {
  for (std::vector<double> *result : {&mass, &slopeChange, &precisionChange, &third, &fourth})
    result->resize(sd.size());
  for (std::size_t first = 0; first < sd.size(); first += kRowsAtOnce)
    integrateRows(*this, first, std::min(kRowsAtOnce, sd.size() - first), &slope[first],
                  &precision[first]);
  // What is left of such a row is rounding.
  for (std::size_t k = 0; k < sd.size(); ++k)
    if (variance[k] == kLeastVariance)
      slopeChange[k] = precisionChange[k] = third[k] = fourth[k] = 0;
}

} // namespace lacewing::runtime
