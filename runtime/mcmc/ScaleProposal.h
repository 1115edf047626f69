#pragma once
#include "runtime/math/Climb.h"
#include "runtime/random/Random.h"

namespace lacewing::runtime {

/// A density on the line whose log is linear between knots, with exponential tails.
class Profile {
public:
  /// Follows `logDensity` out from zero, where it is zero, and is a little wider.
  explicit Profile(const std::function<double(double)> &logDensity);

  /// Up to a constant.
  [[nodiscard]] double logDensity(double z) const;
  [[nodiscard]] double draw(Random &random) const;

private:
  std::vector<double> knots;
  std::vector<double> heights;
  /// Of the stretch before each knot, and of that after the last.
  std::vector<double> slopes;
  std::vector<double> cumulative;
};

/// Proposals for a few unconstrained values: independent draws from the product of the density's
/// profiles along its principal axes, which follows skewness and long tails.
class ScaleProposal {
public:
  /// Climbs from `start` and takes the profiles. With `searchWidely`, it also looks along each
  /// coordinate for higher ground, since a vague prior on a precision makes a false mode where its
  /// effects vanish.
  void fit(const LogDensityFunction &target, std::span<const double> start, bool searchWidely);
  /// The first half of fit(). Returns how far it moved, in sd.
  double findCentre(const LogDensityFunction &target, std::span<const double> start,
                    bool searchWidely);

  [[nodiscard]] std::span<const double> centre() const { return summit.position; }
  void draw(Random &random, std::span<double> out) const;
  [[nodiscard]] double logDensity(std::span<const double> point) const;
  /// A symmetric step in one coordinate, which explores where the profiles do not reach.
  void walk(Random &random, std::span<double> point) const;

private:
  [[nodiscard]] std::span<const double> axis(std::size_t k) const {
    return std::span(summit.axes).subspan(k * summit.position.size(), summit.position.size());
  }

  Summit summit;
  std::vector<Profile> profiles;
};

} // namespace lacewing::runtime
