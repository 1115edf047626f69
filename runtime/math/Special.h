#pragma once

/// Special functions, with plain signatures because generated code calls them by pointer.
///
/// None throws, and any thread may call them. Each gives NaN outside its domain and its limit at
/// the domain's ends. A CDF accepts any x. Logarithms stay accurate where the value itself would
/// underflow.
namespace lacewing::runtime {

/// log Γ(x), for x >= 0.
double logGamma(double x);
/// Derivative number `order` + 1 of logGamma, so order 0 is the digamma function.
double polygamma(double order, double x);

/// log(1 + exp(x)).
double softplus(double x);
/// 1 / (1 + exp(-x)).
double logistic(double x);
/// log(1 - exp(x)), for x <= 0.
double log1mExp(double x);

double normalCdf(double x);
double logNormalCdf(double x);
double normalQuantile(double p);

/// The log of the mass below x of the gamma distribution with shape a and rate 1.
double logGammaP(double a, double x);
/// The log of the mass above x of the same distribution.
double logGammaQ(double a, double x);
double gammaQuantile(double a, double p);

double logBetaCdf(double a, double b, double x);
double betaQuantile(double a, double b, double p);

/// The modified Bessel function of the second kind.
double besselK(double order, double x);
/// The sum of k^-s over k = first, first + 1, ..., for s > 1 and first > 0.
double hurwitzZeta(double s, double first);

/// The stable law whose characteristic function is exp(-|t|^α exp(-i η sign(t))), where
/// η = β min(α, 2 - α) π / 2, for 0 < α <= 2 and |β| <= 1.
double logStableDensity(double alpha, double beta, double x);
double stableCdf(double alpha, double beta, double x);

/// The noncentral distributions have k > 0 degrees of freedom and noncentrality delta.
double logNoncentralChiSquaredDensity(double k, double delta, double x);
double noncentralChiSquaredCdf(double k, double delta, double x);
double noncentralChiSquaredQuantile(double k, double delta, double p);

double logNoncentralTDensity(double k, double delta, double x);
double noncentralTCdf(double k, double delta, double x);
double noncentralTQuantile(double k, double delta, double p);

} // namespace lacewing::runtime
