#pragma once
#include "runtime/math/Transect.h"
#include "runtime/random/Random.h"

namespace lacewing::runtime {

class Archive;

/// A density on the line whose log is linear between knots, with exponential tails.
class Profile {
public:
  Profile() = default;
  /// Follows `logDensity` out from zero, where it is zero, and is a little wider.
  explicit Profile(const Heights &logDensity);
  /// The same through knots already found.
  explicit Profile(const Transect &points);

  [[nodiscard]] double logDensity(double z) const;
  [[nodiscard]] double draw(Random &random) const;

  void transfer(Archive &archive);

private:
  std::vector<double> knots;
  std::vector<double> heights;
  /// Of the stretch before each knot, and of that after the last.
  std::vector<double> slopes;
  std::vector<double> cumulative;
};

} // namespace lacewing::runtime
