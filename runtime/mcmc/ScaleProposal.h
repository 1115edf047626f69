#pragma once
#include "runtime/math/Climb.h"
#include "runtime/mcmc/Profile.h"

namespace lacewing::runtime {

/// Proposals for a few unconstrained values: independent draws from the product of the density's
/// profiles along its principal axes, which follows skewness and long tails. Each mode that matters
/// gets such a product.
class ScaleProposal {
public:
  /// Climbs from `start`. With `searchWidely`, it also climbs each rise that it meets along a
  /// coordinate: a vague prior on a precision makes a mode where its effects vanish. Returns how
  /// far the highest mode is from `start`, in sd.
  double findModes(const LogDensityFunction &target, std::span<const double> start,
                   bool searchWidely);
  [[nodiscard]] bool hasModes() const { return !modes.empty(); }
  [[nodiscard]] std::span<const double> centre() const { return modes[0].summit.position; }
  /// Of one value there, with the others held.
  [[nodiscard]] double sd(std::size_t k) const { return modes[0].summit.sd[k]; }

  /// After findModes(), and before the rest.
  void takeProfiles(const LogDensityFunction &target);
  /// From now on, half the proposals are near one of these earlier draws, which follow curved
  /// ridges.
  void spreadAround(std::vector<std::vector<double>> draws) { points = std::move(draws); }
  void draw(Random &random, std::span<double> out) const;
  [[nodiscard]] double logDensity(std::span<const double> point) const;
  /// A symmetric step along one coordinate or axis, which explores where the profiles do not reach.
  void walk(Random &random, std::span<double> point) const;

  void transfer(Archive &archive);

private:
  struct Mode {
    Summit summit;
    std::vector<Profile> profiles;
    /// Of the axes.
    double logVolume = 0;

    [[nodiscard]] std::span<const double> axis(std::size_t k) const {
      return std::span(summit.axes).subspan(k * summit.position.size(), summit.position.size());
    }
    /// The place of `point` along axis k, from `origin`.
    [[nodiscard]] double along(std::size_t k, std::span<const double> origin,
                               std::span<const double> point) const;
    [[nodiscard]] double distanceTo(std::span<const double> point) const;
  };
  void add(Summit summit);
  void climbRises(const LogDensityFunction &target);

  /// The highest first.
  std::vector<Mode> modes;
  std::vector<std::vector<double>> points;
};

} // namespace lacewing::runtime
