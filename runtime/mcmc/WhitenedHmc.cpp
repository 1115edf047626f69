#include "runtime/mcmc/WhitenedHmc.h"

#include "runtime/mcmc/DualAveraging.h"
#include "runtime/mcmc/WhitenedChain.h"

#include <cstdio>
#include <cstdlib>
#include <numbers>
#include <utility>

namespace lacewing::runtime {
namespace {

double knob(const char *n, double d) {
  const char *s = getenv(n);
  return s ? atof(s) : d;
}
/// A quarter turn takes a standard normal to an independent point.
constexpr double kQuarterTurn = std::numbers::pi / 2;
constexpr int kMostSteps = 32;
const std::array kAcceptanceTargets{knob("ACC", 0.87), 0.98};
const double kT0 = knob("T0", 1.1), kT1 = knob("T1", 0.25), kTriple = knob("TRI", 0.04),
             kWalk = knob("WALK", 0.06), kMoves = knob("MOVES", 0), kLeast = knob("LEAST", 1);
/// The shares of warm-up after which the map is fitted again.
constexpr std::array kWindowEnds{0.08, 0.25, 0.6};

class WhitenedHmc final : public Sampler {
public:
  WhitenedHmc(State &memory, std::shared_ptr<const WhitenedModel> shared)
      : Sampler(memory), model(std::move(shared)), chain(*model, memory) {}

  void beginWarmup(int iterations) override {
    Sampler::beginWarmup(iterations);
    warmupLength = iterations;
    window = 0;
    averaging = DualAveraging(kAcceptanceTargets.at(caution));
    averaging.restart(angle);
  }

  bool takeSmallerSteps() override { return ++caution < kAcceptanceTargets.size(); }
  [[nodiscard]] bool isUnsuited() const override {
    return broken || angle * kMostSteps < kQuarterTurn;
  }

private:
  void move() override {
    if (!std::exchange(started, true))
      broken = !chain.start();
    if (broken) {
      ++tally.failures;
      return;
    }
    const WhitenedChain::Outcome outcome = moveEffects();
    ++tally.trajectories;
    tally.divergences += outcome.divergent ? 1 : 0;
    moveScales();
    if (adapting > 0)
      adapt(outcome.acceptance);
    state[model->gradient.density.result] = chain.publish();
  }

  /// Now and then the steps are much smaller, for the places where the density is steep.
  WhitenedChain::Outcome moveEffects() {
    const double duration = kQuarterTurn * (kT0 + kT1 * state.random.uniform());
    const double steps =
        std::max(kLeast, std::floor(kQuarterTurn / angle + state.random.uniform()));
    if (steps > kMostSteps)
      return take(angle * kMostSteps, kMostSteps);
    return take(duration, static_cast<int>(steps) * (state.random.uniform() < kTriple ? 3 : 1));
  }

  WhitenedChain::Outcome take(double duration, int steps) {
    tally.evaluations += steps;
    work += steps * model->stepWork;
    return chain.moveEffects(duration, steps);
  }

  void moveScales() {
    const double kWalkShare = kWalk;
    if (model->scales.size() == 0)
      return;
    for (int turn = 0; turn < scaleMoves; ++turn) {
      scaleAcceptance += chain.moveScales(true).acceptance;
      ++scaleProposals;
      work += model->scaleWork;
      ++tally.evaluations;
    }
    if (state.random.uniform() < kWalkShare * scaleMoves)
      chain.moveScales(false);
  }

  void adapt(double acceptance) {
    averaging.observe(acceptance);
    angle = adapting == 1 ? averaging.averaged() : averaging.current();
    if (adapting == 1) {
      if (getenv("LWD"))
        fprintf(stderr, "angle %.3f scaleacc %.2f colours %zu work %.0f %.0f lp %.1f", angle,
                scaleAcceptance / scaleProposals, model->hessian->colourCount(), model->scaleWork,
                model->stepWork, chain.publish());
      chooseScaleMoves();
      if (kMoves > 0)
        scaleMoves = int(kMoves);
      if (getenv("LWD"))
        fprintf(stderr, " moves %d\n", scaleMoves);
    }
    if (window == kWindowEnds.size())
      return;
    const auto endOf = [&](std::size_t k) {
      return static_cast<int>(kWindowEnds.at(k) * warmupLength);
    };
    const int left = endOf(window) - (warmupLength - adapting + 1);
    const int length = endOf(window) - (window > 0 ? endOf(window - 1) : 0);

    // Hessians take about twice the gradients that the window's trajectories do.
    const int spacing =
        std::max(1, static_cast<int>(static_cast<double>(model->hessian->colourCount()) *
                                     std::min(angle / kQuarterTurn, 1.0) / 2));
    chain.observe(left % std::min(spacing, std::max(length / 2, 1)) == 0);
    if (window + 1 == kWindowEnds.size() && left > 0 && left % 3 == 0 && left < 3 * knob("KEEP", 6))
      chain.remember();
    if (left > 0)
      return;
    if (getenv("LWD"))
      fprintf(stderr, "  window angle %.3f scaleacc %.2f lp %.1f\n", averaging.averaged(),
              scaleAcceptance / scaleProposals, chain.publish());
    broken = !chain.refit();
    angle = std::min(1.3 * averaging.averaged(), 2 * kQuarterTurn);
    averaging.restart(angle);
    scaleAcceptance = scaleProposals = 0;
    ++window;
  }

  /// The number of moves of the scales that gives the least work for each effective draw.
  void chooseScaleMoves() {
    constexpr int kMostMoves = 12;
    const double effectsWork = model->stepWork * (std::max(1.0, kQuarterTurn / angle) + 0.5);
    const double stay = scaleProposals > 0 ? 1 - scaleAcceptance / scaleProposals : 0;
    const auto work = [this, effectsWork, stay](int moves) {
      const double correlation = std::max(std::pow(stay, moves), 0.3);
      return correlation < 1
                 ? (effectsWork + moves * model->scaleWork) * (1 + correlation) / (1 - correlation)
                 : INFINITY;
    };
    for (scaleMoves = 1; scaleMoves < kMostMoves && !(work(scaleMoves) < work(scaleMoves + 1));)
      ++scaleMoves;
  }

  std::shared_ptr<const WhitenedModel> model;
  WhitenedChain chain;
  bool started = false;
  double work = 0;

public:
  ~WhitenedHmc() {
    if (getenv("LWD"))
      fprintf(stderr, "WORK %f\n", work);
  }

private:
  bool broken = false;
  std::size_t caution = 0;

  /// Of one step.
  double angle = kQuarterTurn / 2;
  int scaleMoves = 1;
  DualAveraging averaging{kAcceptanceTargets[0]};
  int warmupLength = 0;
  std::size_t window = 0;
  /// Sums since the last fit.
  double scaleAcceptance = 0;
  double scaleProposals = 0;
};

} // namespace

SamplerFactory whitenedSampler(WhitenedModel model) {
  return factoryOf<WhitenedHmc>(std::move(model));
}

} // namespace lacewing::runtime
