// Expected values are from R 4.2. For the noncentral densities, whose tails R's own functions lose,
// they are from besselI and from integrate.
#include "runtime/math/Special.h"

#include "runtime/math/Limits.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <vector>

namespace lacewing::runtime {
namespace {

using testing::IsNan;

auto isNear(double expected) { return testing::DoubleNear(expected, 1e-10 * std::abs(expected)); }

TEST(Special, GammaFunctionsMatchR) {
  EXPECT_THAT(logGamma(1e-05), isNear(11.5129196929));
  EXPECT_THAT(logGamma(3.7), isNear(1.428072326665));
  EXPECT_THAT(logGamma(100000000), isNear(1742068066.104));
  EXPECT_THAT(polygamma(0, 0.01), isNear(-100.5608854579));
  EXPECT_THAT(polygamma(0, 7.5), isNear(1.946757484246));
  EXPECT_THAT(polygamma(1, 0.3), isNear(12.24536454611));
  EXPECT_THAT(polygamma(1, 250), isNear(0.004008010666633));
  EXPECT_THAT(polygamma(2, 1.7), isNear(-0.6040890841035));
  EXPECT_THAT(polygamma(3, 40), isNear(3.244140015156e-05));
}

TEST(Special, BesselAndZetaMatchR) {
  EXPECT_THAT(besselK(2.5, 1.3), isNear(1.52269140074));
  EXPECT_THAT(besselK(0, 0.2), isNear(1.75270385553));
  EXPECT_THAT(hurwitzZeta(2, 0.3), isNear(12.24536454611));
  EXPECT_THAT(hurwitzZeta(1.5, 1), isNear(2.612375348685));
  EXPECT_THAT(hurwitzZeta(1, 1), IsNan());
}

// From a numerical inversion of the characteristic function.
TEST(Special, StableDensityMatchesItsFourierIntegral) {
  EXPECT_NEAR(logStableDensity(1.6, -0.55, -7.5), -7.070091428, 1e-8);
  EXPECT_NEAR(logStableDensity(1.1, 0.9, 0.8), -0.5404943965, 1e-8);
  EXPECT_NEAR(logStableDensity(1.001, 0.3, 2), -2.418078959, 1e-8);
  EXPECT_NEAR(logStableDensity(0.5, -0.7, 0.3), -2.630061698, 1e-8);
  EXPECT_NEAR(logStableDensity(1.95, 1, 3), -3.51480864, 1e-8);
  EXPECT_NEAR(logStableDensity(1.3, 0.5, 0), -1.316456405, 1e-8);
  EXPECT_NEAR(logStableDensity(1.5, 1, -0.001), -1.391545427, 1e-8);
}

TEST(Special, StableLawHasItsClosedCases) {
  using std::numbers::pi;
  EXPECT_NEAR(logStableDensity(2, 0.3, 9), -81.0 / 4 - std::log(4 * pi) / 2, 1e-7);
  EXPECT_NEAR(stableCdf(2, 0.3, -1.3), normalCdf(-1.3 / std::sqrt(2)), 1e-9);
  EXPECT_THAT(logStableDensity(1, 0, 3), isNear(-std::log(10 * pi)));
  EXPECT_THAT(stableCdf(1, 0, -1), isNear(0.25));
  // Lévy's distribution with scale 1/2.
  EXPECT_NEAR(stableCdf(0.5, 1, 3), std::erfc(std::sqrt(1.0 / 12)), 1e-9);
  EXPECT_EQ(logStableDensity(0.5, 1, -3), -kInfinity);
  EXPECT_THAT(logStableDensity(2.1, 0, 1), IsNan());
}

TEST(Special, LogisticFunctionsMatchR) {
  EXPECT_THAT(softplus(-50), isNear(1.928749847964e-22));
  EXPECT_THAT(softplus(0.7), isNear(1.103186048885));
  EXPECT_THAT(softplus(800), isNear(800));
  EXPECT_THAT(logistic(-700), isNear(9.85967654376e-305));
  EXPECT_THAT(logistic(1.3), isNear(0.7858349830426));
  EXPECT_THAT(log1mExp(-1e-15), isNear(-34.53877639491));
  EXPECT_THAT(log1mExp(-0.9), isNear(-0.5218354429087));
  EXPECT_THAT(log1mExp(-60), isNear(-8.756510762697e-27));
}

TEST(Special, NormalFunctionsMatchR) {
  EXPECT_THAT(normalCdf(-20), isNear(2.753624118606e-89));
  EXPECT_THAT(normalCdf(1.3), isNear(0.9031995154144));
  EXPECT_THAT(logNormalCdf(-10000), isNear(-50000010.12928));
  EXPECT_THAT(logNormalCdf(-35.1), isNear(-620.4829497049));
  EXPECT_THAT(logNormalCdf(-34.9), isNear(-613.4772446954));
  EXPECT_THAT(logNormalCdf(-0.4), isNear(-1.06543404919));
  EXPECT_THAT(logNormalCdf(9), isNear(-1.128588405954e-19));
  EXPECT_THAT(normalQuantile(1e-300), isNear(-37.04709629936));
  EXPECT_THAT(normalQuantile(0.3), isNear(-0.524400512708));
  EXPECT_THAT(normalQuantile(0.999), isNear(3.090232306168));
}

TEST(Special, GammaTailsMatchR) {
  EXPECT_THAT(logGammaP(2.5, 1.2), isNear(-1.567692123596));
  EXPECT_THAT(logGammaP(2.5, 60), isNear(-3.138579772755e-24));
  EXPECT_THAT(logGammaP(1e-08, 1e-09), isNear(-2.014605018127e-07));
  EXPECT_THAT(logGammaP(400, 2), isNear(-1725.236825811));
  EXPECT_THAT(logGammaP(3000, 1e-12), isNear(-103917.0882008));
  EXPECT_THAT(logGammaP(1000000, 950000), isNear(-1298.125728805));
  EXPECT_THAT(logGammaQ(2.5, 1.2), isNear(-0.2338580968547));
  EXPECT_THAT(logGammaQ(2.5, 1e-09), isNear(-9.515328612685e-24));
  EXPECT_THAT(logGammaQ(0.3, 900), isNear(-905.8582509437));
  EXPECT_THAT(logGammaQ(3, 2000), isNear(-1985.490342262));
  EXPECT_THAT(logGammaQ(3000, 1e-12), isNear(-0));
  EXPECT_THAT(logGammaQ(1000000, 1050000), isNear(-1214.667211758));
  EXPECT_THAT(gammaQuantile(0.05, 0.2), isNear(6.128540904101e-15));
  EXPECT_THAT(gammaQuantile(7.5, 0.99), isNear(15.28895708345));
}

TEST(Special, BetaTailsMatchR) {
  EXPECT_THAT(logBetaCdf(2.5, 4, 0.3), isNear(-1.043562937268));
  EXPECT_THAT(logBetaCdf(2.5, 40, 0.9), isNear(-1.708471437866e-38));
  EXPECT_THAT(logBetaCdf(300, 2.5, 0.01), isNear(-1373.288853968));
  EXPECT_THAT(logBetaCdf(5000, 7000, 0.1), isNear(-4105.3025756));
  EXPECT_THAT(betaQuantile(0.2, 3, 0.1), isNear(2.495353915204e-06));
  EXPECT_THAT(betaQuantile(40, 7.5, 0.95), isNear(0.9193489890856));
}

TEST(Special, NoncentralChiSquaredFunctionsMatchR) {
  EXPECT_THAT(logNoncentralChiSquaredDensity(3, 2.5, 4), isNear(-2.159746789494));
  EXPECT_THAT(logNoncentralChiSquaredDensity(0.5, 7, 0.01), isNear(-1.444314004456));
  EXPECT_THAT(logNoncentralChiSquaredDensity(5, 0, 3), isNear(-1.869632388871));
  EXPECT_THAT(logNoncentralChiSquaredDensity(3, 2.5, 5000), isNear(-2391.516832205));
  EXPECT_THAT(logNoncentralChiSquaredDensity(12, 4000, 30), isNear(-1685.393641242));
  EXPECT_THAT(noncentralChiSquaredCdf(3, 2.5, 4), isNear(0.431461499187));
  EXPECT_THAT(noncentralChiSquaredCdf(5, 0, 3), isNear(0.3000141641214));
  EXPECT_THAT(noncentralChiSquaredQuantile(3, 2.5, 0.9), isNear(10.90437946704));
}

TEST(Special, NoncentralTFunctionsMatchR) {
  EXPECT_THAT(logNoncentralTDensity(4, 1.5, 2.2), isNear(-1.408934011438));
  EXPECT_THAT(logNoncentralTDensity(0.5, -2, 0.7), isNear(-4.97248894509));
  EXPECT_THAT(logNoncentralTDensity(7, 0, -3), isNear(-4.261248443309));
  EXPECT_THAT(logNoncentralTDensity(300, 2, 1), isNear(-1.418941533416));
  EXPECT_THAT(logNoncentralTDensity(5, 45, -3), isNear(-1035.379943999));
  EXPECT_THAT(logNoncentralTDensity(5, 3, 400), isNear(-26.92552920549));
  EXPECT_THAT(noncentralTCdf(4, 1.5, 2.2), isNear(0.6708372515755));
  EXPECT_THAT(noncentralTCdf(9, -2, -1), isNear(0.8415163644702));
  EXPECT_THAT(noncentralTQuantile(4, 1.5, 0.2), isNear(0.6770858637814));
}

TEST(Special, GivesLimitsAtZero) {
  EXPECT_EQ(logGamma(0), kInfinity);
  EXPECT_EQ(polygamma(0, 0), -kInfinity);
  EXPECT_EQ(polygamma(1, 0), kInfinity);
  EXPECT_EQ(log1mExp(0), -kInfinity);
  EXPECT_EQ(normalQuantile(0), -kInfinity);
  EXPECT_EQ(logGammaP(2, 0), -kInfinity);
  EXPECT_EQ(logGammaQ(2, 0), 0);
  EXPECT_EQ(gammaQuantile(2, 0), 0);
  EXPECT_EQ(logBetaCdf(2, 3, 0), -kInfinity);
  EXPECT_EQ(betaQuantile(2, 3, 0), 0);
  EXPECT_EQ(logNoncentralChiSquaredDensity(1, 3, 0), kInfinity);
  EXPECT_THAT(logNoncentralChiSquaredDensity(2, 3, 0), isNear(-1.5 - std::log(2)));
  EXPECT_EQ(logNoncentralChiSquaredDensity(3, 3, 0), -kInfinity);
  EXPECT_EQ(noncentralChiSquaredCdf(2, 3, 0), 0);
  EXPECT_THAT(noncentralTCdf(2, 3, 0), isNear(normalCdf(-3)));
  EXPECT_EQ(noncentralTQuantile(2, 3, 0), -kInfinity);
}

TEST(Special, GivesLimitsAtTheFarEnds) {
  for (const double value :
       {logGamma(kInfinity), polygamma(0, kInfinity), softplus(kInfinity), normalQuantile(1),
        gammaQuantile(2, 1), noncentralTQuantile(2, 3, 1), noncentralChiSquaredQuantile(2, 3, 1)})
    EXPECT_EQ(value, kInfinity);
  for (const double value :
       {logNormalCdf(-kInfinity), logGammaQ(2, kInfinity), logNoncentralTDensity(2, 3, kInfinity),
        logNoncentralChiSquaredDensity(2, 3, kInfinity)})
    EXPECT_EQ(value, -kInfinity);
  for (const double value : {polygamma(2, kInfinity), softplus(-kInfinity), logistic(-kInfinity),
                             log1mExp(-kInfinity), logNormalCdf(kInfinity), logGammaP(2, kInfinity),
                             logBetaCdf(2, 3, 1), noncentralTCdf(2, 3, -kInfinity)})
    EXPECT_EQ(value, 0);
  for (const double value : {logistic(kInfinity), normalCdf(kInfinity), betaQuantile(2, 3, 1),
                             noncentralChiSquaredCdf(2, 3, kInfinity)})
    EXPECT_EQ(value, 1);
}

TEST(Special, GivesNaNOutsideTheDomain) {
  for (const double bad : {-1.5, kNaN})
    EXPECT_THAT(
        (std::vector{logGamma(bad), polygamma(bad, 1), polygamma(0, bad), log1mExp(-bad),
                     normalQuantile(bad), logGammaP(bad, 1), logGammaQ(bad, 1),
                     gammaQuantile(1, bad), logBetaCdf(1, bad, 0.5), betaQuantile(1, 1, bad),
                     logNoncentralChiSquaredDensity(1, bad, 1), noncentralChiSquaredCdf(bad, 1, 1),
                     noncentralChiSquaredQuantile(1, 1, bad), logNoncentralTDensity(bad, 1, 1),
                     noncentralTCdf(bad, 1, 1), noncentralTQuantile(1, 1, bad)}),
        testing::Each(IsNan()));
  EXPECT_THAT(polygamma(0.5, 1), IsNan());
}

// A sampler that is far from the mode asks for such values.
TEST(Special, LogDensitiesAndTailsSurviveExtremeArguments) {
  for (const double a : {1e-100, 1e-3, 1.0, 1e3, 1e9})
    for (const double x : {1e-300, 1e-3, 0.5, 1e3, 1e9, 1e300}) {
      SCOPED_TRACE(testing::Message() << a << ", " << x);
      for (const double value :
           {logGammaP(a, x), logGammaQ(a, x), logBetaCdf(a, 3, x), logBetaCdf(3, a, x),
            logNoncentralChiSquaredDensity(a, 3, x), logNoncentralChiSquaredDensity(3, a, x),
            logNoncentralTDensity(a, 3, x), logNoncentralTDensity(3, a, -x)})
        EXPECT_TRUE(std::isfinite(value)) << value;
    }
}

} // namespace
} // namespace lacewing::runtime
