#include "runtime/mcmc/ScaleProposal.h"

#include "runtime/math/Limits.h"
#include "runtime/math/Special.h"
#include "runtime/math/Vectors.h"
#include "runtime/mcmc/Archive.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lacewing::runtime {
namespace {

/// Some draws are spread further, for the curved tails that no axis follows.
constexpr double kWideShare = 0.3;
constexpr double kWidening = 2;
/// No axis is longer, however flat the summit.
constexpr double kLongestAxis = 3;
constexpr double kClimbTolerance = 0.5;
/// The sd of the proposals near earlier draws, in axes.
constexpr double kBandwidth = 0.8;

} // namespace

double ScaleProposal::Mode::along(std::size_t k, std::span<const double> origin,
                                  std::span<const double> point) const {
  double product = 0;
  double squares = 0;
  for (std::size_t j = 0; const double step : axis(k)) {
    product += step * (point[j] - origin[j]);
    squares += step * step;
    ++j;
  }
  return product / squares;
}

double ScaleProposal::Mode::distanceTo(std::span<const double> point) const {
  double most = 0;
  for (std::size_t k = 0; k < point.size(); ++k)
    most = std::max(most, std::abs(summit.position[k] - point[k]) / summit.sd[k]);
  return most;
}

void ScaleProposal::add(Summit summit) {
  constexpr double kNegligible = 8;
  constexpr double kApart = 3;
  constexpr std::size_t kMostModes = 3;
  Mode added{std::move(summit)};
  const std::size_t size = added.summit.position.size();
  for (std::size_t k = 0; k < size; ++k) {
    const double length = std::sqrt(dot(added.axis(k), added.axis(k)));
    scale(std::span(added.summit.axes).subspan(k * size, size),
          std::min(1.0, kLongestAxis / length));
    added.logVolume += std::log(std::min(length, kLongestAxis));
  }
  modes.push_back(std::move(added));
  std::ranges::stable_sort(modes, std::greater(),
                           [](const Mode &mode) { return mode.summit.logDensity; });
  for (std::size_t k = modes.size(); k-- > 1;) {
    const Summit &lower = modes[k].summit;
    if (k == kMostModes || !lower.reached ||
        !(lower.logDensity > modes[0].summit.logDensity - kNegligible) ||
        std::ranges::any_of(std::span(modes).first(k), [&](const Mode &higher) {
          return higher.distanceTo(lower.position) < kApart;
        }))
      modes.erase(modes.begin() + std::ptrdiff_t(k));
  }
}

void ScaleProposal::climbRises(const LogDensityFunction &target) {
  constexpr double kFarthest = 18;
  const Summit from = modes[0].summit;
  for (std::size_t k = 0; k < from.position.size(); ++k)
    for (const double side : {-1, 1}) {
      const auto pointAt = [&](double offset) {
        std::vector<double> point = from.position;
        point[k] += side * offset;
        return point;
      };
      const Transect transect =
          walkOut([&](double offset) { return target(pointAt(offset)) - from.logDensity; },
                  std::clamp(4 * from.sd[k], 0.25, 2.0), 1.5, kFarthest);
      if (const std::vector<double> rises = findRises(transect, 1); !rises.empty())
        add(climb(target, pointAt(rises.back()), {}, kClimbTolerance));
    }
}

double ScaleProposal::findModes(const LogDensityFunction &target, std::span<const double> start,
                                bool searchWidely) {
  const std::vector<double> sd = modes.empty() ? std::vector<double>() : modes[0].summit.sd;
  modes.clear();
  add(climb(target, start, sd, kClimbTolerance));
  for (std::size_t round = 0; searchWidely && round <= start.size(); ++round) {
    const double before = modes[0].summit.logDensity;
    climbRises(target);
    if (!(modes[0].summit.logDensity > before + 1))
      break;
  }
  return modes[0].distanceTo(start);
}

void ScaleProposal::takeProfiles(const LogDensityFunction &target) {
  for (Mode &mode : modes)
    for (std::size_t k = 0; k < mode.summit.position.size(); ++k)
      mode.profiles.emplace_back([&](double z) {
        std::vector<double> point = mode.summit.position;
        addMultiple(point, z, mode.axis(k));
        return target(point) - mode.summit.logDensity;
      });
}

void ScaleProposal::draw(Random &random, std::span<double> out) const {
  if (!points.empty() && random.uniform() < 0.5) {
    std::ranges::copy(points[random.bits() % points.size()], out.begin());
    for (std::size_t k = 0; k < out.size(); ++k)
      addMultiple(out, kBandwidth * random.normal(), modes[0].axis(k));
    return;
  }
  const Mode &mode = modes[random.bits() % modes.size()];
  std::ranges::copy(mode.summit.position, out.begin());
  const double width = random.uniform() < kWideShare ? kWidening : 1;
  for (std::size_t k = 0; k < out.size(); ++k)
    addMultiple(out, width * mode.profiles[k].draw(random), mode.axis(k));
}

double ScaleProposal::logDensity(std::span<const double> point) const {
  double total = -kInfinity;
  const auto addPart = [&](double part) { total = part + softplus(total - part); };
  for (const Mode &mode : modes)
    for (const double width : {1.0, kWidening}) {
      double part =
          std::log((width > 1 ? kWideShare : 1 - kWideShare) / static_cast<double>(modes.size())) -
          mode.logVolume;
      for (std::size_t k = 0; k < point.size(); ++k)
        part += mode.profiles[k].logDensity(mode.along(k, mode.summit.position, point) / width) -
                std::log(width);
      addPart(part);
    }
  double near = 0;
  for (const std::vector<double> &origin : points) {
    double squares = 0;
    for (std::size_t k = 0; k < point.size(); ++k)
      squares += std::pow(modes[0].along(k, origin, point) / kBandwidth, 2);
    near += std::exp(-squares / 2) / static_cast<double>(points.size());
  }
  if (near > 0)
    addPart(std::log(near) - modes[0].logVolume -
            static_cast<double>(point.size()) *
                std::log(kBandwidth * std::sqrt(2 * std::numbers::pi)));
  return total;
}

void ScaleProposal::walk(Random &random, std::span<double> point) const {
  const std::size_t k = random.bits() % point.size();
  const double jump = std::exp(2 * random.uniform()) * random.normal();
  if (random.uniform() < 0.5)
    point[k] += std::min(modes[0].summit.sd[k], kLongestAxis) * jump;
  else
    addMultiple(point, 0.5 * jump, modes[0].axis(k));
}

void ScaleProposal::transfer(Archive &archive) { archive(modes, points); }

} // namespace lacewing::runtime
