// The gamma and beta CDFs and quantiles of Special.h. Where a tail is too small for Boost, its log
// comes from a continued fraction; equation numbers are those of NIST's Digital Library of
// Mathematical Functions (DLMF).
#include "runtime/math/BoostPolicy.h"
#include "runtime/math/Special.h"

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/tools/fraction.hpp>

#include <cmath>
#include <cstdint>
#include <utility>

namespace lacewing::runtime {
namespace {

/// Below this, Boost's intermediate products start to underflow.
constexpr double kFarTail = 1e-200;

/// log(b0 + a1 / (b1 + a2 / (b2 + ...))), where term(n) is the pair of an and bn.
template <typename Term>
double logContinuedFraction(double b0, Term term) {
  struct Terms {
    using result_type [[maybe_unused]] = std::pair<double, double>;
    std::pair<double, double> operator()() { return term(++n); }
    Term term;
    int n = 0;
  } terms{term};
  std::uintmax_t maxTerms = 10'000;
  return std::log(b0 + boost::math::tools::continued_fraction_a(terms, kEpsilon, maxTerms));
}

/// The log of a tail's mass, from whichever of three functions is accurate at its size.
template <typename Mass, typename Complement, typename LogFarMass>
double logTail(Mass mass, Complement complement, LogFarMass logFarMass) {
  return nanIfThrown([&] {
    const double value = mass();
    if (value > 0.99)
      return std::log1p(-complement());
    return value > kFarTail ? std::log(value) : logFarMass();
  });
}

double gammaP(double a, double x) { return boost::math::gamma_p(a, x, BoostPolicy()); }
double gammaQ(double a, double x) { return boost::math::gamma_q(a, x, BoostPolicy()); }

/// log(x^a exp(-x) / Γ(a)).
double logGammaKernel(double a, double x) { return a * std::log(x) - x - logGamma(a); }

/// DLMF 8.9.1.
double logFarGammaP(double a, double x) {
  return logGammaKernel(a, x) - logContinuedFraction(a, [=](int n) {
           const int half = n / 2;
           return std::pair(n % 2 == 0 ? half * x : -(a + half) * x, a + n);
         });
}

/// The even part of DLMF 8.9.2.
double logFarGammaQ(double a, double x) {
  return logGammaKernel(a, x) - logContinuedFraction(x + 1 - a, [=](int n) {
           return std::pair(n * (a - n), x + 2 * n + 1 - a);
         });
}

/// DLMF 8.17.22.
double logFarBetaCdf(double a, double b, double x) {
  const double logBeta = logGamma(a) + logGamma(b) - logGamma(a + b);
  const double logKernel = a * std::log(x) + b * std::log1p(-x) - logBeta;
  return logKernel - std::log(a) - logContinuedFraction(1, [=](int n) {
           const int half = n / 2;
           const double top = n % 2 == 0 ? half * (b - half) : -(a + half) * (a + b + half);
           return std::pair(top * x / ((a + n - 1) * (a + n)), 1.0);
         });
}

} // namespace

double logGammaP(double a, double x) {
  if (!isPositiveFinite(a) || std::isnan(x))
    return kNaN;
  if (!isPositiveFinite(x))
    return x > 0 ? 0 : -kInfinity;
  return logTail([=] { return gammaP(a, x); }, [=] { return gammaQ(a, x); },
                 [=] { return logFarGammaP(a, x); });
}

double logGammaQ(double a, double x) {
  if (!isPositiveFinite(a) || !isPositiveFinite(x))
    return log1mExp(logGammaP(a, x));
  return logTail([=] { return gammaQ(a, x); }, [=] { return gammaP(a, x); },
                 [=] { return logFarGammaQ(a, x); });
}

double gammaQuantile(double a, double p) {
  if (!isPositiveFinite(a) || !isProbability(p))
    return kNaN;
  return nanIfThrown([=] { return boost::math::gamma_p_inv(a, p, BoostPolicy()); });
}

double logBetaCdf(double a, double b, double x) {
  if (!isPositiveFinite(a) || !isPositiveFinite(b) || std::isnan(x))
    return kNaN;
  if (x <= 0 || x >= 1)
    return x > 0 ? 0 : -kInfinity;
  return logTail([=] { return boost::math::ibeta(a, b, x, BoostPolicy()); },
                 [=] { return boost::math::ibetac(a, b, x, BoostPolicy()); },
                 [=] { return logFarBetaCdf(a, b, x); });
}

double betaQuantile(double a, double b, double p) {
  if (!isPositiveFinite(a) || !isPositiveFinite(b) || !isProbability(p))
    return kNaN;
  return nanIfThrown([=] { return boost::math::ibeta_inv(a, b, p, BoostPolicy()); });
}

} // namespace lacewing::runtime
