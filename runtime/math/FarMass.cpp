#include "runtime/math/FarMass.h"

#include "runtime/math/Limits.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <ranges>

namespace lacewing::runtime {
namespace {

/// Offsets are in sd throughout. A plateau starts no nearer than this.
constexpr double kFar = 10;
/// Nothing lower is worth following, unless a peak may lie behind it.
constexpr double kDeep = -60;

/// How far out the density is not log-concave; nothing if it falls away as a normal would.
std::optional<double> findHorizon(const Heights &heights, bool thorough) {
  constexpr double kRatio = 20;
  constexpr double kSkewed = -20;
  double last = heights(kFar);
  std::optional<double> horizon = last > kSkewed ? std::optional(kFar) : std::nullopt;
  for (const double z : {kFar * kRatio, kFar * kRatio * kRatio}) {
    if (!(last > (thorough ? -1e4 : kDeep)))
      break;
    const double height = heights(z);
    // The density may rise again just short of a wall.
    const bool walled = thorough && !std::isfinite(height);
    if (walled || (height > 0.7 * kRatio * last && (thorough || height > 2 * kDeep)))
      horizon = z;
    last = height;
  }
  return horizon;
}

Transect survey(const Heights &heights, double horizon) {
  constexpr double kFarthest = 1e7;
  Transect transect = walkOut(heights, 1, [&](const Transect &walked) {
    const auto [z, height] = walked.back();
    const bool falling =
        height < kDeep / 2 && !(powerBetween(walked.end()[-2], walked.back()) > height / 2);
    if (z > kFarthest || (z >= horizon && falling))
      return 0.0;
    if (height > kDeep / 4)
      return z + std::max(1.0, 0.2 * z);
    // A peak as sharp as the first would take about this far to rise.
    return z + std::clamp(std::sqrt(-height), 0.06 * z, 0.7 * z);
  });
  refine(transect, heights);
  return transect;
}

struct Outlier {
  /// In sd times the height of the centre, of which a normal has 2.5.
  double mass = 0;
  Knot heaviest;
  /// Where the density has first come down to about that height, or to a valley.
  double boundary = 0;
};

/// What lies on plateaus, and past a rise that no log-concave density has. A tail that keeps
/// falling is walked like any other.
Outlier weighOutlier(const Transect &transect) {
  constexpr double kLevel = -0.6;
  Outlier outlier;
  double greatest = 0;
  double rise = 0;
  double leastSlope = kInfinity;
  for (std::size_t k = 1; k < transect.size(); ++k) {
    const Knot &near = transect[k - 1];
    const Knot &far = transect[k];
    const double width = far.offset - near.offset;
    const double change = std::max(far.height, 3 * kDeep) - std::max(near.height, 3 * kDeep);
    rise += std::max(0.0, change - std::max(leastSlope, 0.0) * width);
    leastSlope = std::min(leastSlope, change / width);
    if (rise < 1 && !(far.offset > kFar && far.height < -2 && powerBetween(near, far) > kLevel))
      continue;
    const double mass = std::exp(std::min(far.height, 600.0)) * width;
    outlier.mass += mass;
    if (mass > greatest)
      std::tie(greatest, outlier.heaviest) = std::pair(mass, far);
  }
  const auto arrival = std::ranges::find_if(transect, [&](const Knot &knot) {
    return knot.offset >= outlier.heaviest.offset / 2 ||
           knot.height < std::min(outlier.heaviest.height + 0.5, -2.0);
  });
  outlier.boundary = std::min(arrival->offset, outlier.heaviest.offset / 2);
  return outlier;
}

class Prospector {
public:
  Prospector(const LogDensityFunction &function, std::span<const double> position,
             std::span<const double> guesses, bool deeply)
      : logDensity(function), start(position.begin(), position.end()), startValue(function(start)),
        sds(guesses), thorough(deeply) {}

  [[nodiscard]] std::optional<FarMass> search(std::size_t axis) const {
    if (!(sds[axis] > 0) || !std::isfinite(startValue))
      return std::nullopt;
    std::vector<double> centre = start;
    double top = startValue;
    const Parabola parabola = climbAlong(centre, top, axis, sds[axis], 1);
    std::optional<FarMass> found;
    std::array<Transect, 2> sides;
    const auto heightsOn = [&](std::size_t side) -> Heights {
      return [&, step = side == 0 ? -parabola.sd : parabola.sd,
              heights = along(centre, top, axis)](double z) { return heights(z * step); };
    };
    for (std::size_t side = 0; side < 2; ++side) {
      std::optional<double> horizon = findHorizon(heightsOn(side), thorough);
      // The data may not tell a sign.
      if (const double mirror = (side == 0 ? 2 : -2) * centre[axis] / parabola.sd;
          mirror > horizon.value_or(kFar) && heightsOn(side)(mirror) > kDeep)
        horizon = 1.2 * mirror;
      if (!horizon && parabola.regular)
        continue;
      sides.at(side) = survey(heightsOn(side), horizon.value_or(0));
      if (!found)
        found = assess(sides.at(side), centre, axis, side == 0 ? -parabola.sd : parabola.sd);
    }
    if (!found)
      return std::nullopt;
    for (std::size_t side = 0; side < 2; ++side)
      if (sides.at(side).empty())
        sides.at(side) = survey(heightsOn(side), 0);
    for (const auto [z, height] : std::views::reverse(sides[0]))
      found->transect.push_back({centre[axis] - z * parabola.sd, height});
    for (const auto [z, height] : std::views::drop(sides[1], 1))
      found->transect.push_back({centre[axis] + z * parabola.sd, height});
    return found;
  }

private:
  [[nodiscard]] Heights along(std::vector<double> point, double value, std::size_t axis) const {
    const double from = point[axis];
    return [this, from, point = std::move(point), value, axis](double by) mutable {
      point[axis] = from + by;
      return logDensity(point) - value;
    };
  }

  /// One step of Newton's method along one coordinate, unless it is under `least` sd.
  Parabola climbAlong(std::vector<double> &point, double &value, std::size_t axis, double guessedSd,
                      double least) const {
    const Heights heights = along(point, value, axis);
    const Parabola parabola = fitParabola(heights, guessedSd);
    if (std::abs(parabola.shift) > least * parabola.sd)
      if (const double gain = heights(parabola.shift); gain > 0 && gain < kInfinity) {
        point[axis] += parabola.shift;
        value += gain;
      }
    return parabola;
  }

  /// What the other coordinates add to the log of the mass at a place.
  struct Gain {
    double height = 0;
    double room = 0;
  };

  /// Moves them to where they suit the coordinate `axis`.
  Gain settleOthers(std::vector<double> &point, std::size_t axis) const {
    constexpr int kMostSteps = 4;
    double value = logDensity(point);
    Gain gain{-value};
    for (std::size_t other = 0; other < point.size(); ++other) {
      if (other == axis || !(sds[other] > 0))
        continue;
      Parabola parabola{sds[other], kInfinity};
      for (int step = 0; step < kMostSteps && std::abs(parabola.shift) > 2 * parabola.sd; ++step)
        parabola = climbAlong(point, value, other, parabola.sd, 0.1);
      gain.room += std::log(parabola.sd);
    }
    gain.height += value;
    return gain;
  }

  /// Far mass matters if it is a share of the whole, or a smaller one so far out that it adds to
  /// the variance. Then `side`, whose offsets are in `step`s, gets the heights that the others
  /// gain.
  std::optional<FarMass> assess(Transect &side, std::vector<double> centre, std::size_t axis,
                                double step) const {
    constexpr double kSameRoom = 2.5;
    const Outlier outlier = weighOutlier(side);
    if (!(outlier.mass > std::exp(kDeep)))
      return std::nullopt;
    FarMass found{
        .axis = axis, .place = centre, .boundary = centre[axis] + outlier.boundary * step};
    found.place[axis] += outlier.heaviest.offset * step;
    const Gain there = settleOthers(found.place, axis);
    const Gain here = settleOthers(centre, axis);
    const double room = there.room - here.room;
    found.reachable = std::abs(room) < kSameRoom || outlier.heaviest.offset < kFar * kFar;
    // Widths given the rest understate the room at a peak, where coordinates are correlated.
    const double doubt = room < kSameRoom ? 0 : kSameRoom;
    const double least = std::clamp(1 / std::pow(outlier.heaviest.offset, 2), 0.002, 0.02);
    if (!(std::log(outlier.mass / least) + there.height - here.height + room > doubt))
      return std::nullopt;
    for (std::size_t k = 0; k < centre.size(); ++k)
      found.shift.push_back(k == axis ? 0 : found.place[k] - centre[k]);
    for (Knot &knot : side)
      knot.height += knot.offset > outlier.boundary ? there.height - here.height : 0;
    return found;
  }
  const LogDensityFunction &logDensity;
  const std::vector<double> start;
  const double startValue;
  std::span<const double> sds;
  bool thorough;
};

} // namespace

Parabola fitParabola(const Heights &heights, double guessedSd) {
  constexpr int kMostTries = 40;
  // The fall on both sides together, which is 4 for a normal, must lie between these.
  constexpr double kLeastFall = 1.2;
  constexpr double kMostFall = 12;
  double step = 2 * guessedSd;
  double last = kNaN;
  for (int attempt = 0; attempt < kMostTries; ++attempt) {
    const double below = heights(-step);
    const double above = heights(step);
    const double fall = std::isfinite(below + above) ? -below - above : kInfinity;
    if (fall >= kLeastFall && fall <= kMostFall) {
      const double sd = step / std::sqrt(fall);
      return {sd, std::clamp(step * (above - below) / (2 * fall), -3 * sd, 3 * sd),
              !(last > 27 * fall || 27 * last < fall)};
    }
    if (attempt > 0 && (fall > kMostFall) != (last > kMostFall))
      break;
    step *= fall > kMostFall ? 1.0 / 3 : 3;
    last = fall;
  }
  return {step / 2, 0, false};
}

std::vector<FarMass> findFarMass(const LogDensityFunction &logDensity,
                                 std::span<const double> position, std::span<const double> sds,
                                 bool thorough) {
  constexpr std::size_t kMostFound = 6;
  const Prospector prospector(logDensity, position, sds, thorough);
  std::vector<FarMass> found;
  for (std::size_t axis = 0; axis < position.size() && found.size() < kMostFound; ++axis)
    if (std::optional<FarMass> far = prospector.search(axis))
      found.push_back(std::move(*far));
  return found;
}

} // namespace lacewing::runtime
