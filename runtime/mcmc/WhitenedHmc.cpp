#include "runtime/mcmc/WhitenedHmc.h"

#include "runtime/math/FarMass.h"
#include "runtime/math/Limits.h"
#include "runtime/mcmc/Archive.h"
#include "runtime/mcmc/DualAveraging.h"
#include "runtime/mcmc/LagOne.h"
#include "runtime/mcmc/WhitenedChain.h"

#include <numbers>
#include <utility>

namespace lacewing::runtime {
namespace {

/// A quarter turn takes a standard normal to an independent point.
constexpr double kQuarterTurn = std::numbers::pi / 2;
/// In a quarter turn.
constexpr double kMostSteps = 32;
constexpr std::array kAcceptanceTargets{0.87, 0.98};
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
    hastenIfSlow();
    chain.proposeAround(visited);
  }

  bool takeSmallerSteps() override {
    return std::exchange(caution, kAcceptanceTargets.size() - 1) == 0;
  }
  [[nodiscard]] Suitability suitability() const override {
    constexpr double kLeastAcceptance = 0.03;
    if (blind)
      return Suitability::Blind;
    const bool lost = broken || angle * kMostSteps < kQuarterTurn ||
                      recent.scaleAcceptance < kLeastAcceptance * recent.scaleProposals;
    return lost ? Suitability::Lost : Suitability::Suited;
  }

  [[nodiscard]] std::optional<std::pair<double, double>> logMass() const override {
    // For chance, and for the spread of the scales.
    constexpr double kDoubt = 10;
    if (broken || !std::isfinite(recent.logWeight))
      return std::pair(-kInfinity, -kInfinity);
    if (recent.iterations == 0)
      return {};
    return std::pair(suitability() == Suitability::Suited ? leastLogMass - kDoubt : -kInfinity,
                     recent.logWeight / recent.iterations + kDoubt);
  }

private:
  /// Sums over the iterations of warm-up since the map was fitted.
  struct Recent {
    double iterations = 0;
    double logWeight = 0;
    double scaleProposals = 0;
    double scaleAcceptance = 0;
  };
  void transferTuning(Archive &archive) override {
    archive(started, broken, probed, blind, leastLogMass, caution, angle, stretch, scaleMoves,
            meanWalks, averaging, warmupLength, window, recent, effectsLag, scalesLag, visited,
            visits);
    if (started)
      archive(chain);
  }

  void move() override {
    if (!std::exchange(started, true))
      broken = !chain.start(startsTypical);
    if (broken) {
      ++tally.failures;
      return;
    }
    const double acceptance = moveEffects();
    if (!chain.scales().empty())
      moveScales();
    if (adapting > 0) {
      adapt(acceptance);
    } else {
      effectsLag.observe(chain.effects().first(std::min(chain.effects().size(), kMostProbed)));
      scalesLag.observe(chain.scales());
      noteScales();
    }
    state[model->gradient.density.result] = chain.publish();
  }

  /// Goes a little past a quarter turn, as the posterior is wider than its curvature says. Now and
  /// then the steps are much smaller, for the places where the density is steep.
  double moveEffects() {
    constexpr double kCarefulShare = 0.04;
    const double turns = std::pow(stretch, 0.5 + 0.5 * state.random.uniform());
    const double step = std::max(angle, kQuarterTurn / kMostSteps);
    const int steps =
        std::max(1, static_cast<int>(turns * kQuarterTurn / step + state.random.uniform())) *
        (state.random.uniform() < kCarefulShare ? 3 : 1);
    const double duration =
        turns * kQuarterTurn * (1.1 + 0.25 * state.random.uniform()) * angle / step;
    const WhitenedChain::Outcome outcome = chain.moveEffects(duration, steps);
    ++tally.trajectories;
    tally.divergences += outcome.divergent || chain.isNearRounding() ? 1 : 0;
    tally.evaluations += steps * model->stepWork;
    return outcome.acceptance;
  }

  void moveScales() {
    for (int turn = 0; turn < scaleMoves; ++turn) {
      recent.scaleAcceptance += chain.moveScales(true).acceptance;
      ++recent.scaleProposals;
    }
    const auto walks = static_cast<int>(meanWalks + state.random.uniform());
    for (int turn = 0; turn < walks; ++turn)
      chain.moveScales(false);
    tally.evaluations += (scaleMoves + walks) * model->scaleWork;
  }

  /// Keeps a uniform sample of the scales' draws (Vitter 1985), for a later warm-up to learn from.
  void noteScales() {
    constexpr std::size_t kKept = 100;
    const std::size_t place = ++visits <= kKept ? visits - 1 : state.random.bits() % visits;
    visited.resize(std::min(visits, kKept));
    if (place < kKept)
      visited[place].assign(chain.scales().begin(), chain.scales().end());
  }

  void adapt(double acceptance) {
    averaging.observe(acceptance);
    angle = adapting == 1 ? averaging.averaged() : averaging.current();
    ++recent.iterations;
    recent.logWeight += chain.logWeight();
    if (window < kWindowEnds.size())
      learnMap();
    if (adapting > 1 || broken)
      return;
    chooseScaleMoves();
    leastLogMass = chain.sampleLogMass();
    if (suitability() == Suitability::Suited && !std::exchange(probed, true))
      probe();
  }

  /// Mass that no moves could reach is left to the verdict.
  void probe() {
    chain.publish();
    std::vector<double> here = copyCells();
    if (const auto reach = chain.showFarMass(state.chain == 0)) {
      farPlace = {std::move(here), copyCells(), *reach != WhitenedChain::Reach::None};
      blind = *reach == WhitenedChain::Reach::Leaps && model->mayGiveUp;
    }
  }

  void learnMap() {
    constexpr int kRemembered = 6;
    constexpr int kRememberedEvery = 3;
    const auto endOf = [&](std::size_t k) {
      return static_cast<int>(kWindowEnds.at(k) * warmupLength);
    };
    const int left = endOf(window) - (warmupLength - adapting + 1);
    const int length = endOf(window) - (window > 0 ? endOf(window - 1) : 0);
    // Hessians take about twice the gradients that the window's trajectories do.
    const auto colours = static_cast<double>(model->hessian->colourCount());
    const int spacing = static_cast<int>(colours * std::min(angle / kQuarterTurn, 1.0) / 2);
    if (!chain.isOutlying())
      chain.observe(left % std::max(std::min(spacing, length / 2), 1) == 0);
    if (left > 0) {
      if (window + 1 == kWindowEnds.size() && left % kRememberedEvery == 0 &&
          left < kRemembered * kRememberedEvery)
        chain.remember();
      return;
    }
    broken = !chain.refit();
    angle = std::min(1.3 * averaging.averaged(), 2 * kQuarterTurn);
    averaging.restart(angle);
    recent = {};
    ++window;
  }

  /// The number of moves of the scales that gives the least work for each effective draw.
  void chooseScaleMoves() {
    constexpr int kMostMoves = 8;
    // The effects leave about this much in any case.
    constexpr double kLeastCorrelation = 0.3;
    const double effectsWork =
        model->stepWork * (std::max(1.0, stretch * kQuarterTurn / angle) + 0.5);
    const double stay =
        std::min(1 - recent.scaleAcceptance / std::max(recent.scaleProposals, 1.0), 0.99);
    const auto workOf = [&](int moves) {
      const double correlation = std::max(std::pow(stay, moves), kLeastCorrelation);
      return (effectsWork + moves * model->scaleWork) * (1 + correlation) / (1 - correlation);
    };
    for (scaleMoves = 1; scaleMoves < kMostMoves && workOf(scaleMoves + 1) < workOf(scaleMoves);)
      ++scaleMoves;
  }

  /// Along a direction that is s times as wide as the map has it, a quarter turn leaves the
  /// correlation cos(pi / 2s). If that is not why warm-up is repeated, the scales may be sticking
  /// where their proposal seldom goes.
  void hastenIfSlow() {
    constexpr double kSlow = 0.6;
    constexpr double kMostStretch = 8;
    const double correlation = std::exchange(effectsLag, {}).greatest();
    const double ofScales = std::exchange(scalesLag, {}).greatest();
    if (correlation > std::max(kSlow, ofScales))
      stretch = std::min(stretch * kQuarterTurn / std::acos(correlation), kMostStretch);
    else if (ofScales > 0)
      meanWalks = 0.5;
  }

  std::shared_ptr<const WhitenedModel> model;
  WhitenedChain chain;
  bool started = false;
  bool broken = false;
  bool probed = false;
  bool blind = false;
  double leastLogMass = -kInfinity;
  std::size_t caution = 0;

  /// Of one step.
  double angle = kQuarterTurn / 2;
  /// The most quarter turns in a trajectory.
  double stretch = 1;
  int scaleMoves = 1;
  double meanWalks = 0.08;

  DualAveraging averaging{kAcceptanceTargets[0]};
  int warmupLength = 0;
  std::size_t window = 0;
  Recent recent;
  LagOne effectsLag;
  LagOne scalesLag;
  std::vector<std::vector<double>> visited;
  std::size_t visits = 0;
};

} // namespace

SamplerFactory whitenedSampler(WhitenedModel model) {
  return factoryOf<WhitenedHmc>(std::move(model));
}

} // namespace lacewing::runtime
