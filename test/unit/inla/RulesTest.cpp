#include "runtime/inla/Composite.h"
#include "runtime/inla/Hermite.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace lacewing::runtime {
namespace {

/// E z^power, for a standard normal.
double normalMoment(int power) {
  return power == 0 ? 1 : (power == 1 ? 0 : (power - 1) * normalMoment(power - 2));
}

TEST(HermiteRule, IsExactUpToTwiceItsSize) {
  for (int level = 0; level <= kFinestRule; ++level) {
    const HermiteRule &rule = hermiteRule(level);
    ASSERT_EQ(rule.nodes.size(), (4U << level) + 1);
    for (int power = 0; power < 2 * std::ssize(rule.nodes); power += 2) {
      double sum = 0;
      for (std::size_t k = 0; k < rule.nodes.size(); ++k)
        sum += rule.weights[k] * std::pow(rule.nodes[k], power);
      EXPECT_NEAR(sum / normalMoment(power), 1, 1e-10) << level << ", " << power;
    }
  }
}

TEST(CompositeRule, IsExactToDegreeFiveInAnyDirection) {
  std::mt19937 engine(1);
  for (std::size_t dimension = 2; dimension <= 10; ++dimension)
    for (const int spheres : {1, 2}) {
      std::vector<double> direction(dimension);
      double squared = 0;
      for (double &part : direction) {
        part = std::normal_distribution()(engine);
        squared += part * part;
      }
      for (int power = 0; power <= 5; ++power) {
        double sum = 0;
        for (const auto &[z, weight] : compositeRule(dimension, spheres)) {
          double along = 0;
          for (std::size_t k = 0; k < dimension; ++k)
            along += z[k] * direction[k] / std::sqrt(squared);
          sum += weight * std::pow(along, power);
          ASSERT_GT(weight, 0);
        }
        EXPECT_NEAR(sum, normalMoment(power), 1e-10) << dimension << ", " << power;
      }
    }
}

TEST(Mixture, QuantilesInvertItsDistributionFunction) {
  const std::vector<double> weights{0.7, 0.3};
  for (const SkewedNormal &second : {SkewedNormal{1.3, 2.2}, {9, 0.5}, {1, 12}}) {
    const std::vector<SkewedNormal> parts{{1, 2}, second};
    for (const double z : {-1.96, 0.0, 1.96}) {
      const double x = Mixture(parts, weights).at(z);
      EXPECT_NEAR(0.7 * normalCdf((x - 1) / 2) + 0.3 * normalCdf((x - second.mean) / second.sd),
                  normalCdf(z), 2e-4);
    }
  }
}

} // namespace
} // namespace lacewing::runtime
