#pragma once
#include "runtime/random/Random.h"

namespace lacewing::runtime {

/// One update of the slice sampler of Neal (2003), with stepping out and shrinkage, turned inside
/// out so that many can share each evaluation: ask for point(), then report() its log density.
class SliceWalk {
public:
  SliceWalk(double start, double logDensity, double width, Random &random)
      : origin(start), level(logDensity - random.exponential()), step(width),
        left(start - width * random.uniform()), right(left + width),
        leftSteps(static_cast<int>(kMostSteps * random.uniform())),
        rightSteps(kMostSteps - 1 - leftSteps) {
    advance(random);
  }

  [[nodiscard]] bool done() const { return finished; }
  /// Once done, the draw.
  [[nodiscard]] double point() const { return asked; }
  [[nodiscard]] double distance() const { return asked < origin ? origin - asked : asked - origin; }

  void report(double logDensity, Random &random) {
    const bool inside = logDensity > level;
    if (leftSteps > 0) {
      left -= inside ? step : 0;
      leftSteps = inside ? leftSteps - 1 : 0;
    } else if (rightSteps > 0) {
      right += inside ? step : 0;
      rightSteps = inside ? rightSteps - 1 : 0;
    } else if (inside || ++shrinks == kMostShrinks) {
      asked = inside ? asked : origin;
      finished = true;
      return;
    } else {
      (asked < origin ? left : right) = asked;
    }
    advance(random);
  }

private:
  static constexpr int kMostSteps = 12;
  /// By then the interval has shrunk to the starting point.
  static constexpr int kMostShrinks = 200;

  void advance(Random &random) {
    if (leftSteps > 0 || rightSteps > 0)
      asked = leftSteps > 0 ? left : right;
    else
      asked = left + (right - left) * random.uniform();
  }

  double origin;
  double level;
  double step;
  double left;
  double right;
  int leftSteps;
  int rightSteps;
  int shrinks = 0;
  double asked = 0;
  bool finished = false;
};

} // namespace lacewing::runtime
