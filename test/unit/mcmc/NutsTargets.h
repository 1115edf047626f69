#pragma once
#include "runtime/mcmc/Target.h"

#include <cmath>
#include <functional>
#include <utility>
#include <vector>

namespace lacewing::runtime::targets {

/// Independent coordinates that share a log density, which also writes its slope.
class Product final : public Target {
public:
  using LogDensity = std::function<double(double x, double &slope)>;

  Product(std::size_t dimension, LogDensity logDensity)
      : dimension_(dimension), logDensity_(std::move(logDensity)) {}

  [[nodiscard]] std::size_t dimension() const override { return dimension_; }
  double evaluate(std::span<const double> position, std::span<double> gradient) override {
    ++evaluations;
    double sum = 0;
    for (std::size_t i = 0; i < dimension_; ++i)
      sum += logDensity_(position[i], gradient[i]);
    return sum;
  }

  int evaluations = 0;

private:
  std::size_t dimension_;
  LogDensity logDensity_;
};

inline double standardNormal(double x, double &slope) {
  slope = -x;
  return -x * x / 2;
}

/// The log of a standard exponential variable, which is skewed to the left.
inline double logOfExponential(double x, double &slope) {
  slope = 1 - std::exp(x);
  return x - std::exp(x);
}

/// A normal whose sds range from 0.001 to 1,000. Among the first `correlated` coordinates, each has
/// the given correlation with the one before; the others are independent.
class IllScaledNormal final : public Target {
public:
  IllScaledNormal(std::size_t dimension, std::size_t correlated, double correlation)
      : sds(dimension), correlated_(correlated), correlation_(correlation) {
    for (std::size_t i = 0; i < dimension; ++i)
      sds[i] = std::pow(10.0, static_cast<double>(i * 6 % 7) - 3);
  }

  [[nodiscard]] std::size_t dimension() const override { return sds.size(); }
  double evaluate(std::span<const double> position, std::span<double> gradient) override {
    double sum = 0;
    for (std::size_t i = 0; i < sds.size(); ++i) {
      const bool linked = i > 0 && i < correlated_;
      const double expected = linked ? correlation_ * position[i - 1] / sds[i - 1] : 0;
      const double residual = position[i] / sds[i] - expected;
      const double pull = linked ? residual / (1 - correlation_ * correlation_) : residual;
      sum -= residual * pull / 2;
      gradient[i] = -pull / sds[i];
      if (linked)
        gradient[i - 1] += correlation_ * pull / sds[i - 1];
    }
    return sum;
  }

  /// A point 1,000 sd from the mean in each coordinate, on alternate sides.
  [[nodiscard]] std::vector<double> distantPoint() const {
    std::vector<double> point = sds;
    for (std::size_t i = 0; i < point.size(); ++i)
      point[i] *= i % 2 == 0 ? 1000 : -1000;
    return point;
  }

  std::vector<double> sds;

private:
  std::size_t correlated_;
  double correlation_;
};

} // namespace lacewing::runtime::targets
