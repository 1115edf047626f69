#pragma once
#include "runtime/mcmc/Leapfrog.h"
#include "runtime/mcmc/Target.h"
#include "runtime/mcmc/VectorPool.h"

#include <array>
#include <span>
#include <vector>

namespace lacewing::runtime {

struct NutsReport {
  bool divergent = false;
  bool hitMaxDepth = false;
  int leapfrogs = 0;
  /// The mean Metropolis acceptance probability of the states visited.
  double acceptance = 0;
  /// At the new position.
  double logDensity = 0;
};

/// One chain's point, and the NUTS transition that moves it: multinomial sampling and the
/// generalised U-turn criterion of Betancourt (2017), "A conceptual introduction to Hamiltonian
/// Monte Carlo", with further checks across the seam of each pair of subtrees.
///
/// Trees are built without recursion, and vectors change hands by pointer, never by copy.
class Trajectory {
public:
  Trajectory(const Metric &metric, int maxDepth);
  void setMetric(const Metric &metric) { leapfrog_.setMetric(metric); }

  /// Moves to `position`, and says whether the density and gradient there are finite.
  bool place(Target &target, std::span<const double> position);
  [[nodiscard]] std::span<const double> position() const { return {point_.position, dimension_}; }
  [[nodiscard]] std::span<const double> gradient() const { return {point_.gradient, dimension_}; }
  [[nodiscard]] double logDensity() const { return point_.logDensity; }

  /// Makes a transition of at most 2^maxDepth - 1 steps.
  NutsReport move(Target &target, Random &random, double stepSize, int maxDepth);
  /// The acceptance probability of a single step with a fresh momentum. The point stays.
  double tryStep(Target &target, Random &random, double stepSize);

  void transfer(Archive &archive);

private:
  struct Point {
    double *position = nullptr;
    double *gradient = nullptr;
    double logDensity = 0;
  };
  /// Where the trajectory grows in one direction of time: the step that is already half taken.
  struct Front {
    double *nextPosition = nullptr;
    double *momentum = nullptr;
    double step = 0;
  };
  /// The momenta at the ends of a run of states, and the sum over it. In a run of one state, all
  /// three are the same vector.
  struct Subtree {
    double *first;
    double *last;
    double *sum;
  };

  void evaluate(Target &target, Point &point) const;
  double *launch(Random &random, double stepSize);
  double visitNext(Target &target, Front &front, double *momentum);
  bool grow(Target &target, Random &random, Front &front, int depth);
  void weigh(Random &random, double logWeight);
  bool joinLastTwo();

  std::size_t dimension_;
  Leapfrog leapfrog_;
  VectorPool points_, momenta_;
  /// The draw so far, the draw from the half being added, and the state visited last.
  Point point_, candidate_, visited_;
  std::array<Front, 2> fronts_;
  /// The trajectory so far, and then the finished parts of the half being added, largest first.
  std::vector<Subtree> subtrees_;

  NutsReport report_;
  double initialEnergy_ = 0;
  /// The total weights of the trajectory and of the half being added, in units of exp(logUnit_).
  double oldWeight_ = 0, newWeight_ = 0, logUnit_ = 0;
};

} // namespace lacewing::runtime
