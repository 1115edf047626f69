#pragma once
#include <cmath>
#include <span>
#include <vector>

namespace lacewing::script {

/// The running mean and variance of each element of a vector, by Welford's method.
class Moments {
public:
  void add(std::span<const double> values) {
    means.resize(values.size());
    squares.resize(values.size());
    const double share = 1 / ++count;
    for (std::size_t k = 0; k < values.size(); ++k) {
      const double deviation = values[k] - means[k];
      means[k] += share * deviation;
      squares[k] += deviation * (values[k] - means[k]);
    }
  }

  [[nodiscard]] std::span<const double> mean() const { return means; }
  [[nodiscard]] double variance(std::size_t k) const { return squares[k] / (count - 1); }

private:
  double count = 0;
  std::vector<double> means;
  std::vector<double> squares;
};

/// A mean whose weights are too far apart to be held but as logarithms.
class WeightedMean {
public:
  void add(double value, double logWeight) {
    if (logWeight > logUnit) {
      total *= std::exp(logUnit - logWeight);
      logUnit = logWeight;
    }
    const double weight = std::exp(logWeight - logUnit);
    total += weight;
    average += weight / total * (value - average);
  }

  [[nodiscard]] double mean() const { return average; }

private:
  double logUnit = -INFINITY;
  double total = 0;
  double average = 0;
};

} // namespace lacewing::script
