#pragma once
#include "runtime/diagnostics/Summary.h"

#include <string>
#include <vector>

namespace lacewing::runtime {

/// The draws of one scalar.
struct Series {
  std::string name;
  /// Equally long.
  std::vector<std::vector<double>> chains;

  [[nodiscard]] Summary summary() const {
    return summarise(std::vector<std::span<const double>>(chains.begin(), chains.end()));
  }
};

} // namespace lacewing::runtime
