#pragma once
#include "runtime/mcmc/Archive.h"

#include <algorithm>
#include <span>
#include <vector>

namespace lacewing::runtime {

/// The correlation between successive values of each of a few series, as 1 - E (x' - x)² / (2 var
/// x).
class LagOne {
public:
  void observe(std::span<const double> values) {
    series.resize(values.size());
    ++count;
    for (std::size_t k = 0; k < values.size(); ++k) {
      auto &[last, mean, squares, jumps] = series[k];
      const double deviation = values[k] - mean;
      mean += deviation / count;
      squares += deviation * (values[k] - mean);
      jumps += count > 1 ? (values[k] - last) * (values[k] - last) : 0;
      last = values[k];
    }
  }

  /// At least zero.
  [[nodiscard]] double greatest() const {
    double found = 0;
    for (const Series &one : series)
      found = std::max(found, one.squares > 0 ? 1 - one.jumps / (2 * one.squares) : 0);
    return found;
  }

  void transfer(Archive &archive) { archive(series, count); }

private:
  struct Series {
    double last = 0;
    double mean = 0;
    double squares = 0;
    double jumps = 0;
  };
  std::vector<Series> series;
  double count = 0;
};

} // namespace lacewing::runtime
