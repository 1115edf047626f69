#pragma once
#include "runtime/mcmc/ScaleProposal.h"
#include "runtime/mcmc/Whitening.h"

namespace lacewing::runtime {

/// One chain's point in the coordinates (t, u) of a Whitening, and the two exact moves on it.
///
/// Where x has constraints, the parts of u across them are spare standard normals.
class WhitenedChain {
public:
  struct Outcome {
    /// The probability with which the proposal was accepted.
    double acceptance = 0;
    /// It had no density, or next to none.
    bool divergent = false;
  };

  /// Which moves get to some far mass.
  enum class Reach { These, Leaps, None };

  WhitenedChain(const WhitenedModel &description, State &chain);

  /// Moves from the values in the state to near the mode, unless they are typical, and fits the map
  /// there. False if it finds no point with a density.
  [[nodiscard]] bool start(bool isTypical);

  /// Hamiltonian dynamics in u for the time `duration`, split so that a standard normal is followed
  /// exactly and only the rest of the density causes error (Shahbaba and others 2014).
  Outcome moveEffects(double duration, int steps);
  /// A Metropolis-Hastings move of t with u held, so that x goes along.
  Outcome moveScales(bool independent);

  /// Lets the point shape the next map: by its gradient, and if asked by its Hessian.
  void observe(bool curvature);
  /// Lets the point shape the next proposal for t, which is otherwise fitted at the last point
  /// alone.
  void remember();
  void proposeAround(std::vector<std::vector<double>> scales) {
    proposal.spreadAround(std::move(scales));
  }
  /// Adopts that map, and fits the proposal for t. The point stays.
  [[nodiscard]] bool refit();

  [[nodiscard]] std::span<const double> scales() const { return frame->scales; }
  [[nodiscard]] std::span<const double> effects() const { return now.point.position; }
  [[nodiscard]] bool isNearRounding() const { return frame->isNearRounding; }
  /// The log ratio of the density to its normal approximation. Its mean along the chain is above
  /// the log of the mass nearby.
  [[nodiscard]] double logWeight() const { return logWeightOf(now); }
  /// An estimate of that log by importance sampling, which is seldom much above it.
  [[nodiscard]] double sampleLogMass();
  /// The scales are so far out on a plateau that the point says nothing of the rest.
  [[nodiscard]] bool isOutlying() const;
  /// Looks for mass far from the chain, and leaves a place in it in the state, until the next
  /// publish(). `thorough` is as for findFarMass().
  [[nodiscard]] std::optional<Reach> showFarMass(bool thorough);
  /// Brings the state up to date, and returns the log density.
  double publish() { return publish(*frame, now); }

  void transfer(Archive &archive);

private:
  struct Place {
    Point point;
    std::vector<double> u;
    /// The gradient in u of the log density less that of a standard normal.
    std::vector<double> force;
  };
  [[nodiscard]] bool locate(Whitening::Frame &map, Place &place);
  void findForce(Whitening::Frame &map, Place &place) const;
  /// That of (t, u).
  [[nodiscard]] static double logDensityOf(const Whitening::Frame &map, const Place &place);
  /// The same at other scales and the present u, which it leaves in `spare` and `trial`.
  [[nodiscard]] double logDensityAt(std::span<const double> scales);
  [[nodiscard]] double logWeightOf(const Place &place) const;
  [[nodiscard]] std::optional<Reach> findFarEffects(bool thorough);
  /// Mass in the scales that their proposal misses.
  [[nodiscard]] bool findFarScales();
  /// A plateau in a scale that goes on past where rounding ends the map. Its end is left in `spare`
  /// and `trial`.
  [[nodiscard]] bool findRoundedPlateau();
  double publish(const Whitening::Frame &map, const Place &place);
  [[nodiscard]] bool whitenPoint();
  [[nodiscard]] bool findMode();
  [[nodiscard]] bool scatter();

  const WhitenedModel &model;
  State &state;
  ModelTarget target;
  Whitening whitening;
  std::unique_ptr<Whitening::Frame> frame;
  std::unique_ptr<Whitening::Frame> spare;
  Place now;
  Place trial;
  std::vector<double> momentum;
  ScaleProposal proposal;
  /// Values of t and x.
  std::vector<std::pair<std::vector<double>, std::vector<double>>> remembered;
};

} // namespace lacewing::runtime
