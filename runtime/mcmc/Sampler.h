#pragma once
#include "runtime/model/Routine.h"

#include <optional>

namespace lacewing::runtime {

class Archive;

/// What a sampler has counted since warm-up ended.
struct Tally {
  std::int64_t trajectories = 0;
  std::int64_t divergences = 0;
  /// Steps that could not move, since the conditional distribution was improper or not a number.
  std::int64_t failures = 0;
  /// Where a sampler counts it, its work in gradients of the whole density.
  double evaluations = 0;
  /// Random-walk proposals: all, those accepted, and those that had no density.
  std::int64_t proposals = 0;
  std::int64_t accepted = 0;
  std::int64_t invalid = 0;

  Tally &operator+=(const Tally &other) {
    trajectories += other.trajectories;
    divergences += other.divergences;
    failures += other.failures;
    evaluations += other.evaluations;
    proposals += other.proposals;
    accepted += other.accepted;
    invalid += other.invalid;
    return *this;
  }
};

enum class Suitability {
  Suited,
  /// Its tuning failed, perhaps in a place that the chain should never have reached.
  Lost,
  /// There is mass that moves by the gradient would not find.
  Blind
};

/// The model's cells at a place that holds mass, and at the distant one from which it was seen.
struct FarPlace {
  std::vector<double> seenFrom;
  std::vector<double> cells;
  /// Unless it is known that no moves would get there.
  bool reachable = true;
};

/// A Markov kernel for some unknowns in one chain's state. It finds stored values up to date and
/// leaves them so.
class Sampler {
public:
  explicit Sampler(State &chain) : state(chain) {}
  virtual ~Sampler() = default;

  /// The next `iterations` steps may adapt.
  virtual void beginWarmup(int iterations) { adapting = iterations; }
  /// Trades speed for fewer divergences, from the next warm-up on. False if it can do no more.
  virtual bool takeSmallerSteps() { return false; }

  /// What warm-up has shown of whether another sampler would do better.
  [[nodiscard]] virtual Suitability suitability() const { return Suitability::Suited; }

  /// After warm-up, the log of the posterior mass near the chain, if the sampler can tell: the
  /// least and the most that it may be, up to a constant that all chains share.
  [[nodiscard]] virtual std::optional<std::pair<double, double>> logMass() const { return {}; }

  void step() {
    move();
    ++state.moves;
    if (adapting == 1)
      tally = {};
    adapting = std::max(adapting - 1, 0);
  }

  /// Between steps. A new sampler that loads this goes on exactly as the old one would have.
  void transfer(Archive &archive);

  Tally tally;
  /// The chain starts from a draw of the posterior.
  bool startsTypical = false;
  std::optional<FarPlace> farPlace;

protected:
  virtual void move() = 0;
  /// Its tuning and caches. The state is loaded afterwards, so loading may scribble on it.
  virtual void transferTuning(Archive &archive) = 0;

  [[nodiscard]] std::vector<double> copyCells() const {
    return {state.cells().begin(), state.cells().end()};
  }
  State &state;
  /// The steps of warm-up that are left.
  int adapting = 0;
};

using SamplerFactory = std::function<std::unique_ptr<Sampler>(State &)>;

/// Makes a `Kind` for each chain, all from one shared description.
template <class Kind, class Description, class... Settings>
[[nodiscard]] SamplerFactory factoryOf(Description description, Settings... settings) {
  return [shared = std::make_shared<const Description>(std::move(description)),
          settings...](State &state) {
    return std::unique_ptr<Sampler>(new Kind(state, shared, settings...));
  };
}

} // namespace lacewing::runtime
