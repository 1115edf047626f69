#pragma once
#include <gtest/gtest.h>

#include <cmath>
#include <vector>

namespace lacewing::test {

/// Within `tolerance`, which is relative for values above 1. NaN and infinities must match.
inline testing::AssertionResult isClose(double actual, double expected, double tolerance) {
  const bool same = actual == expected || (std::isnan(actual) && std::isnan(expected));
  if (same || (std::isfinite(expected) &&
               std::abs(actual - expected) <= tolerance * std::max(1.0, std::abs(expected))))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << actual << " is not close to " << expected;
}

inline testing::AssertionResult areClose(const std::vector<double> &actual,
                                         const std::vector<double> &expected, double tolerance) {
  if (actual.size() != expected.size())
    return testing::AssertionFailure() << actual.size() << " values, not " << expected.size();
  for (std::size_t k = 0; k < actual.size(); ++k)
    if (testing::AssertionResult result = isClose(actual[k], expected[k], tolerance); !result)
      return result << " at " << k;
  return testing::AssertionSuccess();
}

/// The gradient of `f` by central differences.
template <class Function>
std::vector<double> differences(const Function &f, std::vector<double> position) {
  constexpr double kStep = 1e-5;
  std::vector<double> gradient;
  for (double &coordinate : position) {
    const double middle = coordinate;
    coordinate = middle + kStep;
    const double above = f(position);
    coordinate = middle - kStep;
    gradient.push_back((above - f(position)) / (2 * kStep));
    coordinate = middle;
  }
  return gradient;
}

} // namespace lacewing::test
