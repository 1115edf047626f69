#include "runtime/inla/PairTerms.h"

#include "runtime/math/Products.h"
#include "runtime/math/Vectors.h"

namespace lacewing::runtime {

PairTerms::PairTerms(Laplace &approximation)
    : laplace(approximation), rows(laplace.likelihoods), t(rows.zeros()), u(t), eta{t, t, t},
      x(laplace.field.zeros()) {}

void PairTerms::take(const Tilted &tilted) {
  variance = tilted.variance;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const double perSd = 1 / tilted.sd[k];
    t[k] = tilted.third[k] * perSd * perSd * perSd;
    u[k] = tilted.fourth[k] * perSd * perSd * perSd * perSd;
  }
}

void PairTerms::drawSigns(std::span<double> out) {
  static constexpr auto kPatterns = [] {
    std::array<std::array<double, 4>, 16> patterns{};
    for (std::size_t bits = 0; bits < 16; ++bits)
      for (std::size_t k = 0; k < 4; ++k)
        patterns[bits][k] = (bits >> k & 1) != 0 ? 1 : -1;
    return patterns;
  }();
  std::uint64_t bits = 0;
  for (std::size_t k = 0; k < out.size(); k += 4, bits >>= 4) {
    bits = k % 64 == 0 ? signs.bits() : bits;
    if (k + 4 <= out.size())
      std::ranges::copy(kPatterns[bits & 15], &out[k]);
    else
      std::copy_n(kPatterns[bits & 15].begin(), out.size() - k, &out[k]);
  }
}

void PairTerms::nextProbe() {
  drawSigns(std::span(x).first(laplace.field.size()));
  laplace.field.factor.colour(x);
  std::rotate(eta.begin(), eta.end() - 1, eta.end());
  rows.multiply(x, eta[0]);
}

double PairTerms::offDiagonal() {
  rows.multiplyTransposed(product, x);
  laplace.field.factor.colourTransposed(x);
  multiplyEach(product, product);
  return dot(x, x) - dot(product, variance);
}

PairTerms::Sums PairTerms::sums(int probes) {
  if (rows.size() == 0)
    return {};
  signs.seek(0, 0);
  nextProbe();
  nextProbe();
  const auto weigh = [&](const std::vector<double> &weights, std::size_t factors) {
    product = weights;
    for (std::size_t k = 0; k < factors; ++k)
      multiplyEach(product, eta[k]);
  };
  Sums result;
  const int half = probes / 2;
  for (int probe = 0; probe < probes; ++probe) {
    nextProbe();
    weigh(t, 2);
    const double third = offDiagonal() / 12;
    result.third += third / probes;
    result.half += probe < half ? third / half : 0;
    result.noise += third * third / probes;
    if (probe < half) {
      weigh(u, 3);
      result.fourth += offDiagonal() / 48 / half;
    }
  }
  result.half -= result.third;
  result.noise = std::sqrt(std::max(0.0, result.noise - result.third * result.third));
  return result;
}

double PairTerms::exactSkewness(std::size_t readout, double sd) {
  std::vector<double> unit = laplace.readouts.zeros();
  unit[readout] = 1 / sd;
  laplace.readouts.multiplyTransposed(unit, x);
  laplace.field.factor.solve(x);
  rows.multiply(x, eta[0]);
  product = t;
  multiplyEach(product, eta[0]);
  multiplyEach(product, eta[0]);
  return dot(product, eta[0]);
}

// For any linear form y, with c_i = cov(eta_i, y), r = S A'(t eta eta') gives
//   E y(z) y(z') y(r) = sum t_i c_i³   and   E y(r)² = sum t_i t_j C_ij² c_i c_j.
// Random signs on the rows leave only i = j in the second, whose other terms are twice the change
// in var y. The change in the mean is S A' g, where g is the derivative of the sum in t in the
// predictors' means: g_m = (u_m - 3 t_m² v_m) / 6 and t_m / 4 times those two sums for y = eta_m.
PairTerms::Shapes PairTerms::shapes(std::span<const SkewedNormal> marginals) {
  const Projections &readouts = laplace.readouts;
  Shapes result{readouts.zeros(), readouts.zeros(), readouts.zeros()};
  if (rows.size() == 0 || readouts.size() == 0)
    return result;
  constexpr double kWork = 4e6;
  const bool exact = readouts.size() <= 200;
  const int probes = static_cast<int>(
      std::clamp((exact ? 1 : 20) * kWork / newtonWork(laplace.field), exact ? 3.0 : 48.0, 1000.0));
  std::vector<double> cubes = rows.zeros(), squares = cubes, atRows = cubes;
  std::vector<double> now = readouts.zeros(), both = now, atReadouts = now;
  const auto respond = [&](double sign) {
    rows.multiplyTransposed(product, x);
    laplace.field.factor.solve(x);
    rows.multiply(x, atRows);
    readouts.multiply(x, atReadouts);
    addProducts(squares, sign, atRows, atRows);
    addProducts(result.sdChange, sign, atReadouts, atReadouts);
  };
  signs.seek(0, 1);
  for (int probe = -1; probe < probes; ++probe) {
    nextProbe();
    both.swap(now);
    readouts.multiply(x, now);
    if (probe < 0)
      continue;
    multiplyEach(both, now);
    multiplyEach(eta[1], eta[0]);
    product = t;
    multiplyEach(product, eta[1]);
    respond(1);
    addProducts(result.skewness, 1, both, atReadouts);
    addProducts(atRows, -1, variance, product);
    addProducts(cubes, 1, eta[1], atRows);
    drawSigns(atRows);
    multiplyEach(product, atRows);
    respond(-1);
  }
  for (std::size_t k = 0; k < rows.size(); ++k)
    product[k] =
        ((u[k] - 3 * t[k] * variance[k] * t[k]) * cubes[k] / 6 + t[k] * squares[k] / 4) / probes;
  rows.multiplyTransposed(product, x);
  laplace.field.factor.solve(x);
  readouts.multiply(x, result.meanChange);
  for (std::size_t k = 0; k < readouts.size(); ++k) {
    const double sd = marginals[k].sd;
    const double perSd = sd > 0 ? 1 / sd : 0;
    result.meanChange[k] *= perSd;
    result.sdChange[k] *= perSd * perSd / (4 * probes);
    result.skewness[k] = exact && sd > 0 ? exactSkewness(k, sd)
                                         : result.skewness[k] * perSd * perSd * perSd / probes;
  }
  return result;
}

} // namespace lacewing::runtime
