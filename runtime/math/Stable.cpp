// The stable law of Special.h, by Zolotarev's integral. With an angle θ uniform on (-π/2, π/2) and
// W exponential, X = t(θ) W^((α - 1) / α) for an increasing function t. So where
// g(θ) = (x / t(θ))^(α / (α - 1)), the density at x > 0 is α / (|α - 1| π x) times the integral of
// g exp(-g) over the angles at which t is positive.
#include "runtime/math/Limits.h"
#include "runtime/math/Solvers.h"
#include "runtime/math/Special.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace lacewing::runtime {
namespace {

using std::numbers::pi;

/// The angles at which t is positive, indexed by the logit u of their place in that range. In u,
/// log t has a bounded slope, so the trapezium rule converges geometrically.
class StableAngles {
public:
  struct Point {
    double logT;
    /// The distances to the two ends of the range.
    double before;
    double after;
  };

  StableAngles(double index, double skew)
      : alpha(index), length(std::clamp(pi / 2 + skew / index, 0.0, pi)),
        step(std::min(0.2, 0.4 * std::abs(index - 1) / std::max(index, 1.0))),
        last(static_cast<std::int64_t>(kReach / step)) {}

  [[nodiscard]] Point at(double u) const {
    const double before = length * logistic(u);
    const double after = length * logistic(-u);
    // A sine near π is taken from the distance to π, which keeps its precision.
    const auto logSine = [](double angle, double toPi) {
      return std::log(std::sin(std::min(angle, toPi)));
    };
    const double gap = std::max(pi - alpha * length, 0.0);
    const double mixedToPi =
        alpha > 1 ? gap + (alpha - 1) * after : pi - length + (1 - alpha) * before;
    return {logSine(alpha * before, gap + alpha * after) -
                logSine(after, pi - length + before) / alpha -
                (alpha - 1) / alpha * logSine(alpha * before + after, mixedToPi),
            before, after};
  }

  /// The point at u = k * step. The observations of a sample share these, so they are remembered.
  [[nodiscard]] Point node(std::int64_t k) const {
    struct Entry {
      double alpha;
      double length;
      std::int64_t k;
      Point point;
    };
    constexpr std::size_t kEntries = 512;
    thread_local std::array<std::array<Entry, kEntries>, 2> bySkew{};
    Entry &entry = bySkew[length < pi / 2 ? 0 : 1][static_cast<std::size_t>(k) % kEntries];
    if (entry.k != k || entry.alpha != alpha || entry.length != length)
      entry = {alpha, length, k, at(static_cast<double>(k) * step)};
    return entry.point;
  }

  /// The last node at which t is below x, where g passes 1.
  [[nodiscard]] std::int64_t crossing(double logX) const {
    std::int64_t low = -last;
    for (std::int64_t high = last; high - low > 1;) {
      const std::int64_t middle = low + (high - low) / 2;
      (node(middle).logT < logX ? low : high) = middle;
    }
    return low;
  }

  [[nodiscard]] double g(double logX, const Point &point) const {
    return std::exp(std::min(alpha / (alpha - 1) * (logX - point.logT), kReach));
  }
  /// dθ / du
  [[nodiscard]] double slope(const Point &point) const {
    return point.before * point.after / length;
  }

  /// Past this, an exponential overflows.
  static constexpr double kReach = 700;
  double alpha;
  double length;
  double step;
  std::int64_t last;
};

bool isStableLaw(double alpha, double beta) {
  return alpha > 0 && alpha <= 2 && std::abs(beta) <= 1;
}

double skewAngle(double alpha, double beta) { return beta * std::min(alpha, 2 - alpha) * pi / 2; }

/// At α = 1 the law is Cauchy, with location sin η and scale cos η.
bool isCauchy(double alpha) { return std::abs(alpha - 1) < 1e-8; }

} // namespace

double logStableDensity(double alpha, double beta, double x) {
  constexpr double kNegligible = 1e-10;
  if (!isStableLaw(alpha, beta) || std::isnan(x))
    return kNaN;
  const double skew = skewAngle(alpha, x < 0 ? -beta : beta);
  x = std::abs(x);
  if (isCauchy(alpha))
    return std::log(std::cos(skew) / pi) -
           2 * std::log(std::hypot(x - std::sin(skew), std::cos(skew)));
  const StableAngles angles(alpha, skew);
  if (angles.length == 0 || std::isinf(x))
    return -kInfinity;
  if (x < 1e-200)
    return logGamma(1 + 1 / alpha) + std::log(std::sin(angles.length) / pi);
  const double logX = std::log(x);
  const std::int64_t crossing = angles.crossing(logX);
  double sum = 0;
  // The integrand falls on both sides of the crossing, which bounds what is left of the sum.
  for (const int direction : {-1, 1})
    for (std::int64_t k = crossing + std::max(direction, 0); std::abs(k) <= angles.last;
         k += direction) {
      const StableAngles::Point point = angles.node(k);
      const double g = angles.g(logX, point);
      const double height = g * std::exp(-g);
      sum += height * angles.slope(point) * angles.step;
      if (!(height * (direction < 0 ? point.before : point.after) > kNegligible * sum))
        break;
    }
  return std::log(alpha / (std::abs(alpha - 1) * pi) * sum) - logX;
}

double stableCdf(double alpha, double beta, double x) {
  // The angles beyond this logit are lost in rounding.
  constexpr double kEnd = 40;
  if (!isStableLaw(alpha, beta) || std::isnan(x))
    return kNaN;
  const double skew = skewAngle(alpha, x < 0 ? -beta : beta);
  if (isCauchy(alpha))
    return std::atan2(std::cos(skew), std::sin(skewAngle(alpha, beta)) - x) / pi;
  const StableAngles angles(alpha, skew);
  double beyond = 0;
  if (angles.length > 0 && std::isfinite(x)) {
    const double logX = std::log(std::abs(x));
    const auto chance = [&](double u) {
      const StableAngles::Point point = angles.at(u);
      const double g = angles.g(logX, point);
      return (alpha > 1 ? std::exp(-g) : -std::expm1(-g)) * angles.slope(point) / pi;
    };
    const double middle =
        std::clamp(static_cast<double>(angles.crossing(logX)) * angles.step, -kEnd, kEnd);
    beyond = integrate(chance, middle - kEnd, middle, 1e-10) +
             integrate(chance, middle, std::max(middle, 0.0) + kEnd, 1e-10);
  }
  return x < 0 ? beyond : 1 - beyond;
}

} // namespace lacewing::runtime
