#include "runtime/math/Regression.h"

#include "runtime/math/Vectors.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace lacewing::runtime {

double cosineOf(std::span<const double> a, std::span<const double> b) {
  return dot(a, b) / (std::sqrt(dot(a, a)) * std::sqrt(dot(b, b)));
}

// Modified Gram-Schmidt with pivoting. Each column carries its own make-up in the original ones.
Regression regressForward(std::vector<std::vector<double>> columns, std::size_t response,
                          std::size_t most) {
  constexpr double kLeastCosine = 0.15;
  constexpr double kRounding = 1e-7;
  std::vector<double> lengths;
  std::vector<std::vector<double>> makeUp;
  for (const std::vector<double> &column : columns) {
    makeUp.emplace_back(columns.size())[lengths.size()] = 1;
    lengths.push_back(std::sqrt(dot(column, column)));
  }
  const auto shareLeft = [&](std::size_t k) {
    return std::sqrt(dot(columns[k], columns[k])) / lengths[k];
  };
  Regression fit;
  while (fit.predictors.size() < most && fit.residual > kRounding) {
    std::size_t best = response;
    double greatest = kLeastCosine;
    for (std::size_t k = 0; k < columns.size(); ++k)
      if (const double cosine = std::abs(cosineOf(columns[k], columns[response]));
          k != response && cosine > greatest && shareLeft(k) > kRounding)
        std::tie(best, greatest) = std::pair(k, cosine);
    if (best == response)
      break;
    const std::vector<double> pivot = columns[best];
    const std::vector<double> ofPivot = makeUp[best];
    const double squares = dot(pivot, pivot);
    for (std::size_t k = 0; k < columns.size(); ++k) {
      const double times = dot(columns[k], pivot) / squares;
      addMultiple(columns[k], -times, pivot);
      addMultiple(makeUp[k], -times, ofPivot);
    }
    fit.predictors.push_back(best);
    fit.residual = shareLeft(response);
  }
  for (const std::size_t k : fit.predictors)
    fit.coefficients.push_back(-makeUp[response][k]);
  return fit;
}

} // namespace lacewing::runtime
