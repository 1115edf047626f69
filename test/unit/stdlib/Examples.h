// Expected values are from R 4.2: its own densities, `logdensity.X` of JAGS 4.3, or a numerical
// derivative of the published distribution function.
#pragma once
#include "runtime/math/Limits.h"
#include "test/unit/ir/Compiling.h"

#include <ostream>

namespace lacewing::test {

using runtime::kInfinity;

/// A distribution at one value.
struct Example {
  /// A number with a decimal point is a continuous parameter, in which the gradient is tested.
  std::string call;
  Values x;
  double logDensity;
  /// The parameters, and then "x", in which the density has no usable gradient.
  std::string rough;
  /// Which of the definitions that fit the call has a `when` that holds.
  std::size_t overload = 0;
  /// Of a matrix that is not 2 by 2.
  std::vector<std::int64_t> extents;

  friend std::ostream &operator<<(std::ostream &out, const Example &example) {
    return out << example.call;
  }
};

struct ScalarExample : Example {
  /// The ends of the support.
  double lower;
  double upper;
};

struct MultivariateExample : Example {
  Values mean;
  Values covariance;
};

/// A function that can be observed, its value, and another.
struct ObservableExample {
  std::string call;
  double value;
  double impossible;
};

/// The arrays that calls may name: a positive definite matrix, one of transition rates, a Cholesky
/// factor, a map of four areas in a row, and a field on four sites.
inline Dataset exampleArrays() {
  return {{{"P", {{2, 2}, {2, 0.6, 0.6, 1.2}}},
           {"Q", {{3, 3}, {-0.9, 0.3, 0.2, 0.6, -0.8, 0.5, 0.3, 0.5, -0.7}}},
           {"U", {{2, 2}, {1.5, 0, -0.4, 0.8}}},
           {"adj", vectorOf({2, 1, 3, 2, 4, 3})},
           {"num", vectorOf({1, 2, 2, 1})},
           {"w", vectorOf({2, 2, 0.5, 0.5, 1.5, 1.5})},
           {"C", vectorOf({1, 0.8, 0.2, 0.25, 0.75, 1})},
           {"M", vectorOf({0.5, 0.4, 0.5, 2.0 / 3})},
           {"mu", vectorOf({1, 0, 0, -1})},
           {"east", vectorOf({0, 1, 2, 0})},
           {"north", vectorOf({0, 0, 1, 2})},
           {"field", vectorOf({1.5, 0.2, 0.3, -2})}}};
}

inline std::vector<ScalarExample> scalarExamples() {
  return {
      {{"dnorm(0.7, 2.5)", {1.3}, -0.91079316727}, -kInfinity, kInfinity},
      {{"dt(0.7, 2.5, 4.5)", {1.3}, -1.0172996045}, -kInfinity, kInfinity},
      {{"dnt(0.7, 2.5, 6.5)", {1.3}, -1.0276225315, "0.7 2.5 6.5 x"}, -kInfinity, kInfinity},
      {{"dlogis(0.7, 2.5)", {1.3}, -0.98653582409}, -kInfinity, kInfinity},
      {{"ddexp(0.7, 2.5)", {1.3}, -1.2768564487}, -kInfinity, kInfinity},
      {{"dunif(0.4, 2.7)", {1.3}, -0.83290912294}, 0.4, 2.7},
      {{"dbeta(2.5, 3.5)", {0.35}, 0.65014479298}, 0, 1},
      {{"dnormmix(c(-0.8, 1.7), c(2.5, 0.6), c(0.9, 2.1))", {1.3}, -1.5753287545},
       -kInfinity,
       kInfinity},
      {{"dtrap(0.4, 1.1, 1.6, 2.9)", {1.8}, -0.57251919277}, 0.4, 2.9},
      {{"dtrap(2, 2, 3, 3)", {2.4}, -0}, 2, 3},
      {{"dtriang(0.4, 1.1, 2.9)", {0.8}, -0.78275933925}, 0.4, 2.9},
      {{"df(4.5, 7.5, 0.4, 2.5)", {1.3}, -0.7779007401}, 0.4, kInfinity},
      {{"dstable(1.6, -0.55, 0.7, 1.5)", {1.3}, -1.8377618965, "1.6 0.55 0.7 1.5 x"},
       -kInfinity,
       kInfinity},
      {{"dstable(0.8, 0.4, 0.7, 1.5)", {1.3}, -1.2755544027, "0.8 0.4 0.7 1.5 x"},
       -kInfinity,
       kInfinity},
      {{"dlkj_partial(1.7, 4, 3)", {0.35}, -0.39130584443}, -1, 1},
      {{"dzipf(4.5)", {4}, -6.2915881125, "4.5"}, 1, kInfinity},
      {{"dgamma(2.5, 1.7)", {1.3}, -0.77456584612}, 0, kInfinity},
      {{"dexp(1.7)", {1.3}, -1.6793717489}, 0, kInfinity},
      {{"dchisqr(3.5)", {1.3}, -1.5818332466}, 0, kInfinity},
      {{"dgen.gamma(2.5, 1.7, 1.4)", {1.3}, -0.47003461979}, 0, kInfinity},
      {{"dlnorm(0.4, 2.5)", {1.3}, -0.74683692635}, 0, kInfinity},
      {{"dweib(1.6, 0.7)", {1.3}, -0.79439449569}, 0, kInfinity},
      {{"df(4.5, 7.5)", {1.3}, -1.1052780594}, 0, kInfinity},
      {{"dnchisqr(3.5, 1.7)", {1.3}, -2.1324452435, "3.5 1.7 x"}, 0, kInfinity},
      {{"dpar(2.5, 0.7)", {1.3}, -0.89367155361}, 0.7, kInfinity},
      {{"dscaled.gamma(1.7, 3.5)", {1.3}, -2.0785632326}, 0, kInfinity},
      {{"dinvgamma(2.5, 1.7)", {1.3}, -1.1840794761}, 0, kInfinity},
      {{"dsqrtinvgamma(2.5, 1.7)", {1.3}, -0.84506780883}, 0, kInfinity},
      {{"dbern(0.3)", {1}, -1.2039728043}, 0, 1},
      {{"dbin(0.3, 9)", {4}, -1.76298403}, 0, 9},
      {{"dpois(2.7)", {4}, -1.9050467383}, 0, kInfinity},
      {{"dnegbin(0.4, 2.5)", {4}, -2.1342039657}, 0, kInfinity},
      {{"dcat(c(0.4, 1.3, 0.7, 0.2))", {3}, -1.312186389}, 1, 4},
      {{"dgeom0(0.3)", {4}, -2.6306725801}, 0, kInfinity},
      {{"dgeom(0.3)", {4}, -2.2739976361}, 1, kInfinity},
      {{"dbetabin(2.5, 1.7, 11)", {4}, -2.4383661254}, 0, 11},
      {{"dhyper(12, 14, 16, 1.7)", {7}, -1.6354261245}, 2, 12},
      {{"dpois.conv(c(0.4, 1.3, 0.7))", {4}, -2.0761788809}, 0, kInfinity},
      {{"dpick(0.3, 5, 2)", {5}, -1.2039728043}, 2, 5},
      {{"dordered.logit(0.4, c(-0.8, 0.3, 1.7))", {1}, -1.4632824673}, 1, 4},
      {{"dordered.logit(0.4, c(-0.8, 0.3, 1.7))", {3}, -1.1685600678}, 1, 4},
      {{"dordered.logit(0.4, c(-0.8, 0.3, 1.7))", {4}, -1.5410084538}, 1, 4},
      {{"dordered.probit(0.4, c(-0.8, 0.3, 1.7))", {1}, -2.162217506}, 1, 4},
      {{"dordered.probit(0.4, c(-0.8, 0.3, 1.7))", {3}, -0.81412376662}, 1, 4},
      {{"dordered.probit(0.4, c(-0.8, 0.3, 1.7))", {4}, -2.3351032787}, 1, 4},
      {{"dmstate(2, 0.7, Q)", {3}, -1.4761268229, "0.7"}, 1, 3},
      {{"dgumbel(0.7, 2.5)", {1.3}, -0.80683942826}, -kInfinity, kInfinity},
      {{"dlog.weib(0.7, 1.5)", {1.3}, -1.4972898057}, -kInfinity, kInfinity},
      {{"dgev(0.7, 1.5, 0.25)", {1.3}, -1.5650294625, "0.7"}, -5.3, kInfinity},
      {{"dgev(0.7, 1.5, -0.25)", {1.3}, -1.3776466551, "1.5 0.25"}, -kInfinity, 6.7},
      {{"dgev(0.7, 1.5, 0)", {1.3}, -1.4757851542}, -kInfinity, kInfinity},
      {{"dgpar(0.7, 1.5, 0.25)", {1.3}, -0.88201600716}, 0.7, kInfinity},
      {{"dgpar(0.7, 1.5, -0.25)", {1.3}, -0.72154665509, "1.5 0.25"}, 0.7, 6.7},
      {{"dgpar(0.7, 1.5, 0)", {1.3}, -0.80546510811}, 0.7, kInfinity},
      {{"dweib3(1.6, 0.7, 0.4)", {1.3}, -0.5412940719}, 0.4, kInfinity},
      {{"dbs(1.6, 0.7)", {1.3}, -1.6814175707}, 0, kInfinity},
      {{"dburrX(1.6, 0.7)", {1.3}, -0.46049080513}, 0, kInfinity},
      {{"dburrXII(1.6, 0.7)", {1.3}, -2.0172613478}, 0, kInfinity},
      {{"dexp.power(1.6, 0.7)", {1.3}, -0.44633144113}, 0, kInfinity},
      {{"dexp.weib(1.6, 0.7)", {1.3}, -1.1769772597}, 0, kInfinity},
      {{"dext.exp(1.6, 0.7)", {1.3}, -1.2293353808}, 0, kInfinity},
      {{"dext.weib(1.6, 0.7)", {1.3}, -1.1153823108}, 0, kInfinity},
      {{"dflex.weib(1.6, 0.7)", {1.3}, -2.4300109434}, 0, kInfinity},
      {{"dgen.exp(1.6, 0.7)", {1.3}, -1.1056962377}, 0, kInfinity},
      {{"dgp.weib(1.6, 0.7)", {1.3}, -0.91735668691}, 0, kInfinity},
      {{"dgpz(1.6, 0.7)", {1.3}, -1.3411300939}, 0, kInfinity},
      {{"dinv.gauss(1.6, 0.7)", {1.3}, -1.5002875461}, 0, kInfinity},
      {{"dinv.weib(1.6, 0.7)", {1.3}, -1.1542281585}, 0, kInfinity},
      {{"dlin.fr(1.6, 0.7)", {1.3}, -1.7512172469}, 0, kInfinity},
      {{"dlogistic.exp(1.6, 0.7)", {1.3}, -0.85614089209}, 0, kInfinity},
      {{"dlog.logis(1.6, 0.7)", {1.3}, -1.4144945857}, 0, kInfinity},
      {{"dweib.modified(0.6, 1.4, 0.3)", {1.3}, -0.71318345222}, 0, kInfinity},
  };
}

inline std::vector<MultivariateExample> multivariateExamples() {
  return {
      {{"dmnorm(c(0.7, -0.4), 1.5 * P)", {1.3, -0.2}, -1.7599370544},
       {0.7, -0.4},
       {0.392157, -0.196078, -0.196078, 0.653595}},
      {{"dmnorm.vcov(c(0.7, -0.4), 1.5 * P)", {1.3, -0.2}, -2.6599477974},
       {0.7, -0.4},
       {3, 0.9, 0.9, 1.8}},
      {{"dmt(c(0.7, -0.4), 1.5 * P, 9.5)", {1.3, -0.2}, -1.8494896889},
       {0.7, -0.4},
       {0.496732, -0.248366, -0.248366, 0.827887}},
      {{"dwish(1.5 * P, 4.5)", {1.3, -0.2, -0.2, 2.4}, -3.3895705974},
       {1.76471, -0.882353, -0.882353, 2.94118},
       {1.38408, -0.692042, -0.692042, 0.346021, -0.692042, 1.32641, 1.32641, -1.1534, -0.692042,
        1.32641, 1.32641, -1.1534, 0.346021, -1.1534, -1.1534, 3.84468}},
      {{"dinvwish(9.5 * P, 16.5)", {1.3, -0.2, -0.2, 2.4}, -7.1864231454},
       {1.40741, 0.422222, 0.422222, 0.844444},
       {0.344486, 0.103346, 0.103346, 0.0431202, 0.103346, 0.11279, 0.11279, 0.0620075, 0.103346,
        0.11279, 0.11279, 0.0620075, 0.0431202, 0.0620075, 0.0620075, 0.124015}},
      {{"correlated_normal(c(0.7, -0.4), P, 2.5)", {1.3, -0.2}, -1.5035514345},
       {0.7, -0.4},
       {0.8, 0.24, 0.24, 0.48}},
      {{"dsample(c(2.5, 1.7, 3.2), 2)", {1, 0, 1}, -0.79355796649, "2.5 1.7 3.2"},
       {0.692482, 0.547767, 0.759751},
       {0.212951, -0.13907, -0.0738809, -0.13907, 0.247718, -0.108648, -0.0738809, -0.108648,
        0.182529}},
      {{"ddirch(c(2.5, 1.7, 3.2))", {0.2, 0.3, 0.5}, 1.4842633472},
       {0.337838, 0.22973, 0.432432},
       {0.0266314, -0.00923945, -0.0173919, -0.00923945, 0.021066, -0.0118265, -0.0173919,
        -0.0118265, 0.0292184}},
      {{"dmulti(c(2.5, 1.7, 3.2), 9)", {2, 3, 4}, -2.7973835458},
       {3.04054, 2.06757, 3.89189},
       {2.01333, -0.698503, -1.31483, -0.698503, 1.59259, -0.894083, -1.31483, -0.894083, 2.20891}},
  };
}

/// Distributions with no generator of their own, and those that only stand for another. A field is
/// checked against its precision or covariance matrix, and a prediction against joint over
/// marginal.
inline std::vector<Example> densityExamples() {
  return {
      {"dscaled.wishart(c(0.7, 1.6), 3.5)", {1.3, -0.2, -0.2, 2.4}, -5.6025825426},
      {"dflat()", {1.3}, 0},
      {"dhalfflat()", {1.3}, 0},
      {"dloglik(-2.5)", {1.3}, -2.5},
      {"car.normal(adj, w, num, 2.5)", {1.5, 0.2, 0.3, -2}, -12.775563902},
      {"dcar_normal(adj, w, num, 2.5)", {2.5, 1.2, 1.3, -1}, -12.775563902},
      {"dcar_normal(adj, w, num, 2.5, 2, 0)", {2.5, 1.2, 1.3, -1}, -13.233709268},
      {"dcar_normal(adj, w, num, 2.5, 2, 1)", {1.5, 0.2, 0.3, -2}, -13.233709268, "", 1},
      {"dcar_normal(adj, w, num, 2.5, zero_mean = 1)", {1.5, 0.2, 0.3, -2}, -12.775563902},
      {"car.l1(adj, w, num, 2.5)", {1.5, 0.2, 0.3, -2}, -12.501127804},
      {"mv.car(adj, w, num, 1.5 * P)",
       {1.5, -0.6, 0.2, 0.9, 0.3, 0.4, -2, -0.7},
       -20.373179964,
       "",
       0,
       {2, 4}},
      {"drw1(2.5, 1:4)", {1.5, 0.2, 0.3, -2}, -10.119879502},
      {"car.proper(mu, C, adj, num, M, 2.5, 0.6)", {1.5, 0.2, 0.3, -2}, -4.0139642491},
      {"car.proper(adj, C, num, mu, M, 2.5, 0.6)", {1.5, 0.2, 0.3, -2}, -4.0139642491, "", 1},
      {"spatial.exp(mu, east, north, 2.5, 0.7, 1.5)", {1.5, 0.2, 0.3, -2}, -3.6340553933},
      {"predict.spatial.exp(c(0.7, -0.4), c(1, 3), c(1, 2), field, mu, east, north, 2.5, 0.7, 1.5)",
       {1.3, -0.2},
       -1.545220219},
      {"spatial.disc(mu, east, north, 2.5, 2.1)", {1.5, 0.2, 0.3, -2}, -3.4195613639},
      {"predict.spatial.disc(c(0.7, -0.4), c(1, 3), c(1, 2), field, mu, east, north, 2.5, 2.1)",
       {1.3, -0.2},
       -1.4277504907},
      {"spatial.matern(mu, east, north, 2.5, 0.7, 2.5)",
       {1.5, 0.2, 0.3, -2},
       -11.655932691,
       "0.7 2.5"},
      {"predict.spatial.matern(c(0.7, -0.4), c(1, 3), c(1, 2), field, mu, east, north, 2.5, 0.7, "
       "2.5)",
       {1.3, -0.2},
       -23.769712923,
       "0.7 2.5"},
      {"dnorm(mean = 0.7, tau = 2.5)", {1.3}, -0.91079316727},
      {"dnorm(0.7, sd = 2.5)", {1.3}, -1.8640292651},
      {"dnorm(0.7, var = 2.5)", {1.3}, -1.4490838991},
      {"dlnorm(0.7, taulog = 2.5)", {1.3}, -0.962563728},
      {"dlnorm(0.7, sdlog = 2.5)", {1.3}, -2.1129155325},
      {"dlnorm(0.7, varlog = 2.5)", {1.3}, -1.677753171},
      {"dt(0.7, 2.5, df = 4.5)", {1.3}, -1.0172996045},
      {"dt(0.7, sigma = 2.5, df = 4.5)", {1.3}, -1.9253280453},
      {"dt(0.7, sigma2 = 2.5, df = 4.5)", {1.3}, -1.5188273896},
      {"dlogis(location = 0.7, rate = 2.5)", {1.3}, -0.98653582409},
      {"dlogis(0.7, scale = 2.5)", {1.3}, -2.3169506651},
      {"ddexp(location = 0.7, rate = 2.5)", {1.3}, -1.2768564487},
      {"ddexp(0.7, scale = 2.5)", {1.3}, -1.8494379124},
      {"ddexp(0.7, var = 2.5)", {1.3}, -1.3413752708},
      {"dunif(max = 2.7, min = 0.4)", {1.3}, -0.83290912294},
      {"dunif(mean = 0.7, sd = 2.5)", {1.3}, -2.1587440568, "0.7 2.5"},
      {"dbeta(shape2 = 3.5, shape1 = 2.5)", {0.35}, 0.65014479298},
      {"dbeta(mean = 0.4, sd = 0.2)", {0.35}, 0.5735186931},
      {"dexp(scale = 2.5)", {1.3}, -1.4362907319},
      {"dgamma(2.5, scale = 1.7)", {1.3}, -1.9824129838},
      {"dgamma(mean = 1.5, sd = 0.5)", {1.3}, -0.17985356395},
      {"dinvgamma(2.5, rate = 1.7)", {1.3}, -2.9820171115},
      {"dsqrtinvgamma(2.5, rate = 1.7)", {1.3}, -2.8403601257},
      {"dchisq(df = 3.5)", {1.3}, -1.5818332466},
      {"dweib(1.6, scale = 0.7)", {1.3}, -1.4943779865},
      {"dweib(1.6, rate = 0.7)", {1.3}, -0.80319391496},
      {"dbern(prob = 0.3)", {1}, -1.2039728043},
      {"dbin(size = 9, prob = 0.3)", {4}, -1.76298403},
      {"dnegbin(size = 2.5, prob = 0.4)", {4}, -2.1342039657},
      {"dcat(prob = c(2.5, 1.7, 3.2))", {2}, -1.4708517491},
      {"dmulti(size = 9, prob = c(2.5, 1.7, 3.2))", {2, 3, 4}, -2.7973835458},
      {"dmnorm(c(0.7, -0.4), prec = 1.5 * P)", {1.3, -0.2}, -1.7599370544},
      {"dmnorm(c(0.7, -0.4), cov = 1.5 * P)", {1.3, -0.2}, -2.6599477974},
      {"dmnorm(c(0.7, -0.4), cholesky = 1.5 * U, prec_param = 0)", {1.3, -0.2}, -2.911684395},
      {"dmnorm(c(0.7, -0.4), cholesky = 1.5 * U, prec_param = 1)", {1.3, -0.2}, -1.6298752934},
      {"dmvt(c(0.7, -0.4), prec = 1.5 * P, df = 9.5)", {1.3, -0.2}, -1.8494896889},
      {"dmvt(c(0.7, -0.4), scale = 1.5 * P, df = 9.5)", {1.3, -0.2}, -2.6721500211},
      {"dmvt(c(0.7, -0.4), cholesky = U, df = 9.5, prec_param = 0)", {1.3, -0.2}, -2.2355239767},
      {"dwish(R = 1.5 * P, df = 4.5)", {1.3, -0.2, -0.2, 2.4}, -3.3895705974},
      {"dwish(S = 1.5 * P, df = 4.5)", {1.3, -0.2, -0.2, 2.4}, -7.3954620783},
      {"dwish(cholesky = U, df = 4.5, scale_param = 1)", {1.3, -0.2, -0.2, 2.4}, -5.8615254349},
      {"dinvwish(R = 1.5 * P, df = 4.5)", {1.3, -0.2, -0.2, 2.4}, -11.657203876},
      {"dinvwish(cholesky = U, df = 4.5, scale_param = 1)", {1.3, -0.2, -0.2, 2.4}, -8.1365303389},
      {"dR.norm()", {1.3}, -1.7639385332},
      {"dR.norm(0.7)", {1.3}, -1.0989385332},
      {"dR.norm(0.7, 2.5)", {1.3}, -1.8640292651},
      {"dR.lnorm(0.7, 2.5)", {1.3}, -2.1129155325},
      {"dR.logis()", {1.3}, -1.7820169077},
      {"dR.logis(0.7, 2.5)", {1.3}, -2.3169506651},
      {"dR.dexp(0.7, 2.5)", {1.3}, -1.8494379124},
      {"dR.t(4.5)", {1.3}, -1.8509193366},
      {"dR.t_nonstandard(4.5, 0.7, 2.5)", {1.3}, -1.9253280453},
      {"dR.unif(0.4, 2.7)", {1.3}, -0.83290912294},
      {"dR.beta(2.5, 3.5)", {0.35}, 0.65014479298},
      {"dR.exp(1.7)", {1.3}, -1.6793717489},
      {"dR.gamma(2.5, 1.7)", {1.3}, -0.77456584612},
      {"dR.gamma(2.5, scale = 1.7)", {1.3}, -1.9824129838},
      {"dR.invgamma(2.5, 1.7)", {1.3}, -1.1840794761},
      {"dR.invgamma(2.5, rate = 1.7)", {1.3}, -2.9820171115},
      {"dR.chisq(3.5)", {1.3}, -1.5818332466},
      {"dR.weibull(1.6, 0.7)", {1.3}, -1.4943779865},
      {"dR.binom(9, 0.3)", {4}, -1.76298403},
      {"dR.nbinom(2.5, 0.4)", {4}, -2.1342039657},
      {"dR.pois(2.7)", {4}, -1.9050467383},
      {"dR.cat(c(2.5, 1.7, 3.2))", {2}, -1.4708517491},
      {"dR.multi(9, c(2.5, 1.7, 3.2))", {2, 3, 4}, -2.7973835458},
      {"dR.dirch(c(2.5, 1.7, 3.2))", {0.2, 0.3, 0.5}, 1.4842633472},
      {"dR.mnorm_chol(c(0.7, -0.4), U, 0)", {1.3, -0.2}, -2.2014486232},
  };
}

inline std::vector<ObservableExample> observableExamples() {
  return {
      {"dinterval(2, c(2, 3))", 0, 1},   {"dinterval(2.5, c(2, 3))", 1, 2},
      {"dinterval(3.5, c(2, 3))", 2, 1}, {"dround(2.5, 0)", 2, 4},
      {"dround(3.5, 0)", 4, 2},          {"dround(1.26, 1)", 1.3, 1.2},
      {"dround(1260, -2)", 1300, 1200},  {"dconstraint(2 < 3)", 1, 0},
      {"dconstraint(3 < 2)", 0, 1},      {"dsum(1.5 + 2.25)", 3.75, 3.7501},
  };
}

} // namespace lacewing::test
