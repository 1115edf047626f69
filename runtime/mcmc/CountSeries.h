#pragma once
#include "runtime/model/State.h"

#include <vector>

namespace lacewing::runtime {

/// Separate counts, each with the weights w(n) exp(slope n), where w(n + 1) / w(n) is a known ratio
/// of linear factors that does not rise with n. So once the weights fall, a geometric series bounds
/// the rest, and the sum stops when that bound is negligible.
///
/// The model fills a table with the slopes.
class CountSeries {
public:
  /// start + step k, for the ratio at the k-th value after the least.
  struct Factor {
    double start = 1;
    double step = 0;
  };
  struct Count {
    Cell cell;
    double least;
    double most;
    std::vector<Factor> above;
    std::vector<Factor> below;
  };
  /// Slopes that need more terms than this give no density. A chain that comes near them diverges,
  /// and so the model is planned again.
  static constexpr double kMostTerms = 5000;

  CountSeries() = default;
  explicit CountSeries(std::vector<Count> all);

  [[nodiscard]] std::size_t size() const { return counts.size(); }
  [[nodiscard]] std::size_t factorCount() const { return aboveCount + belowCount; }
  /// Returns the log of the sum, up to a constant, and replaces each slope by the count's mean.
  double sum(double *slopes) const;
  void draw(const double *slopes, State &state) const;

private:
  std::vector<Count> counts;
  std::size_t aboveCount = 0;
  std::size_t belowCount = 0;
  /// For each four counts: how many steps each may take, then the start and step of each factor.
  std::vector<double> packed;
};

} // namespace lacewing::runtime
