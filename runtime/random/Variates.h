#pragma once
#include "runtime/random/Random.h"

#include <cstddef>
#include <span>

/// Exact draws from standard distributions, in expected time that the parameters cannot inflate.
///
/// Invalid parameters give NaN, in every element of a vector result. A gamma, beta or Dirichlet
/// draw that would round to 0, or a beta draw that would round to 1, is kept just inside, where its
/// log density is finite.
namespace lacewing::runtime {

/// Gamma with rate 1.
double drawGamma(Random &random, double shape);
/// The log of a gamma draw, exact even for shapes so small that the draw itself underflows.
double drawLogGamma(Random &random, double shape);
double drawBeta(Random &random, double a, double b);
double drawPoisson(Random &random, double mean);
double drawBinomial(Random &random, double p, double n);

/// An index from 0, with probability proportional to its weight. Gives `weights.size()` if a weight
/// is negative or their sum is not positive and finite.
std::size_t drawCategory(Random &random, std::span<const double> weights);

/// Standard normal within the bounds. Here and below, bounds may lie outside the support or far in
/// a tail, and equal bounds give that point.
double drawTruncatedNormal(Random &random, double lower, double upper);
/// Rate 1. With `lower` above 0 the density is proper for any shape, so shapes <= 0 are allowed.
double drawTruncatedGamma(Random &random, double shape, double lower, double upper);
double drawTruncatedBeta(Random &random, double a, double b, double lower, double upper);

/// A zero shape gives exactly 0.
void drawDirichlet(Random &random, std::span<const double> shapes, std::span<double> out);
void drawMultinomial(Random &random, std::span<const double> weights, double n,
                     std::span<double> out);
/// Ones for `size` of the items, with probability proportional to the product of their weights.
void drawSubset(Random &random, std::span<const double> weights, double size,
                std::span<double> out);

/// An exactly symmetric p by p matrix with mean df * inverse(rate), for df > p - 1.
void drawWishart(Random &random, std::span<const double> rate, double df, std::span<double> out);
/// A normal vector with mean 0 and the given p by p precision.
void drawCentredNormal(Random &random, std::span<const double> precision, std::span<double> out);

} // namespace lacewing::runtime
