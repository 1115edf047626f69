#include "runtime/mcmc/Trajectory.h"

#include "runtime/math/Lanes.h"
#include "runtime/math/Limits.h"
#include "runtime/mcmc/Archive.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>

namespace lacewing::runtime {
namespace {

/// A state whose energy has risen by this much shows that the integrator has broken down.
constexpr double kDivergence = 1000;

/// Writes the sum of two momenta, and says whether both point along it.
LACEWING_VECTORISED bool joinStates(const double *first, const double *last, double *sum,
                                    std::size_t length) {
  Lanes alongFirst{}, alongLast{};
  for (std::size_t i = 0; i < length; i += kLaneCount) {
    const Lanes total = lanesAt(first + i) + lanesAt(last + i);
    alongFirst += total * lanesAt(first + i);
    alongLast += total * lanesAt(last + i);
    lanesAt(sum + i) = total;
  }
  return sumOf(alongFirst) > 0 && sumOf(alongLast) > 0;
}

/// Adds the right subtree's sum to the left's, and says whether there is no U-turn in their union,
/// nor in either one extended by the nearest state of the other. The last two catch a trajectory
/// that has come full circle.
LACEWING_VECTORISED bool joinRuns(const double *leftFirst, const double *leftLast, double *leftSum,
                                  const double *rightFirst, const double *rightLast,
                                  const double *rightSum, std::size_t length) {
  Lanes wholeFirst{}, wholeLast{}, earlyFirst{}, earlyLast{}, lateFirst{}, lateLast{};
  for (std::size_t i = 0; i < length; i += kLaneCount) {
    const Lanes whole = lanesAt(leftSum + i) + lanesAt(rightSum + i);
    const Lanes early = lanesAt(leftSum + i) + lanesAt(rightFirst + i);
    const Lanes late = lanesAt(leftLast + i) + lanesAt(rightSum + i);
    wholeFirst += whole * lanesAt(leftFirst + i);
    wholeLast += whole * lanesAt(rightLast + i);
    earlyFirst += early * lanesAt(leftFirst + i);
    earlyLast += early * lanesAt(rightFirst + i);
    lateFirst += late * lanesAt(leftLast + i);
    lateLast += late * lanesAt(rightLast + i);
    lanesAt(leftSum + i) = whole;
  }
  return std::min({sumOf(wholeFirst), sumOf(wholeLast), sumOf(earlyFirst), sumOf(earlyLast),
                   sumOf(lateFirst), sumOf(lateLast)}) > 0;
}

double acceptanceOf(double logWeight) { return logWeight < 0 ? std::exp(logWeight) : 1; }

} // namespace

Trajectory::Trajectory(const Metric &metric, int maxDepth)
    : dimension_(metric.dimension()), leapfrog_(metric),
      // Two vectors for each of three points and two fronts; three for each unjoined subtree.
      points_(10, leapfrog_.length()), momenta_(3 * (maxDepth + 1), leapfrog_.length()) {
  for (Point *point : {&point_, &candidate_, &visited_})
    *point = {points_.take(), points_.take()};
  for (Front &front : fronts_)
    front = {points_.take(), points_.take()};
  subtrees_.reserve(maxDepth + 1);
}

void Trajectory::evaluate(Target &target, Point &point) const {
  point.logDensity = target.evaluate({point.position, dimension_}, {point.gradient, dimension_});
}

bool Trajectory::place(Target &target, std::span<const double> position) {
  std::ranges::copy(position, point_.position);
  evaluate(target, point_);
  return std::isfinite(point_.logDensity) &&
         std::ranges::all_of(gradient(), [](double slope) { return std::isfinite(slope); });
}

/// Draws a momentum, which it returns, and starts a step in each direction of time.
double *Trajectory::launch(Random &random, double stepSize) {
  double *momentum = momenta_.take();
  leapfrog_.drawMomentum(random, momentum);
  fronts_[0].step = stepSize;
  fronts_[1].step = -stepSize;
  for (const Front &front : fronts_) {
    const Leapfrog::Pass pass{point_.position, point_.gradient, momentum,
                              momentum,        front.momentum,  front.nextPosition};
    initialEnergy_ = leapfrog_.advance(pass, 0, front.step) - point_.logDensity;
  }
  return momentum;
}

/// Completes the front's step into `visited_` and `momentum`, and returns the log weight of that
/// state. A gradient that is not finite shows in the kinetic energy, and gives minus infinity.
double Trajectory::visitNext(Target &target, Front &front, double *momentum) {
  std::swap(visited_.position, front.nextPosition);
  evaluate(target, visited_);
  const Leapfrog::Pass pass{visited_.position, visited_.gradient, front.momentum,
                            momentum,          front.momentum,    front.nextPosition};
  const double energy = leapfrog_.advance(pass, front.step / 2, front.step) - visited_.logDensity;
  return std::isfinite(energy) ? initialEnergy_ - energy : -kInfinity;
}

/// Keeps `candidate_` a draw from the new states in proportion to their weights.
void Trajectory::weigh(Random &random, double logWeight) {
  // Far from the mode the energy can fall by more than exp can hold.
  if (logWeight > logUnit_ + 100) {
    const double shrink = std::exp(logUnit_ - logWeight);
    oldWeight_ *= shrink;
    newWeight_ *= shrink;
    logUnit_ = logWeight;
  }
  const double weight = std::exp(logWeight - logUnit_);
  report_.acceptance += logUnit_ == 0 ? std::min(weight, 1.0) : acceptanceOf(logWeight);
  newWeight_ += weight;
  if (weight == newWeight_ || random.uniform() * newWeight_ < weight)
    std::swap(candidate_, visited_);
}

/// Joins two subtrees of equal size, and says whether the result is free of U-turns.
bool Trajectory::joinLastTwo() {
  const Subtree right = subtrees_.back();
  subtrees_.pop_back();
  Subtree &left = subtrees_.back();
  double *const seam = std::exchange(left.last, right.last);
  if (right.first == right.last) {
    left.sum = momenta_.take();
    return joinStates(left.first, left.last, left.sum, leapfrog_.length());
  }
  const bool straight =
      joinRuns(left.first, seam, left.sum, right.first, right.last, right.sum, leapfrog_.length());
  for (double *inner : {seam, right.first, right.sum})
    momenta_.release(inner);
  return straight;
}

/// Pushes a subtree of 2^depth new states, unless it meets a divergence or a U-turn inside it.
bool Trajectory::grow(Target &target, Random &random, Front &front, int depth) {
  newWeight_ = 0;
  for (std::uint64_t count = 1; count <= std::uint64_t{1} << depth; ++count) {
    double *momentum = momenta_.take();
    subtrees_.push_back({momentum, momentum, momentum});
    const double logWeight = visitNext(target, front, momentum);
    ++report_.leapfrogs;
    if (logWeight < -kDivergence) {
      report_.divergent = true;
      return false;
    }
    weigh(random, logWeight);
    // Subtrees join as the digits of a binary counter carry.
    for (int carries = std::countr_zero(count); carries > 0; --carries)
      if (!joinLastTwo())
        return false;
  }
  return true;
}

NutsReport Trajectory::move(Target &target, Random &random, double stepSize, int maxDepth) {
  double *momentum = launch(random, stepSize);
  subtrees_.assign(1, {momentum, momentum, momentum});
  report_ = {};
  oldWeight_ = 1;
  logUnit_ = 0;

  const std::uint64_t turns = random.bits();
  std::size_t direction = 0;
  bool extendable = true;
  for (int depth = 0; extendable && depth < maxDepth; ++depth) {
    // The trajectory is kept facing the way it grows.
    if ((turns >> depth & 1) == 1) {
      direction = 1 - direction;
      std::swap(subtrees_[0].first, subtrees_[0].last);
    }
    extendable = grow(target, random, fronts_[direction], depth);
    if (!extendable)
      break;
    // Favouring the new half moves further and keeps the target invariant.
    if (newWeight_ >= oldWeight_ || random.uniform() * oldWeight_ < newWeight_)
      std::swap(point_, candidate_);
    oldWeight_ += newWeight_;
    extendable = joinLastTwo();
  }

  for (const Subtree &subtree : subtrees_) {
    momenta_.release(subtree.first);
    if (subtree.first != subtree.last) {
      momenta_.release(subtree.last);
      momenta_.release(subtree.sum);
    }
  }
  report_.hitMaxDepth = extendable;
  report_.acceptance /= report_.leapfrogs;
  report_.logDensity = point_.logDensity;
  return report_;
}

double Trajectory::tryStep(Target &target, Random &random, double stepSize) {
  double *momentum = launch(random, stepSize);
  const double logWeight = visitNext(target, fronts_[0], momentum);
  momenta_.release(momentum);
  return acceptanceOf(logWeight);
}

void Trajectory::transfer(Archive &archive) {
  archive.values({point_.position, dimension_});
  archive.values({point_.gradient, dimension_});
  archive(point_.logDensity);
}

} // namespace lacewing::runtime
