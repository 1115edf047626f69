#include "runtime/mcmc/Exchange.h"

#include "runtime/mcmc/Archive.h"

namespace lacewing::runtime {
namespace {

class Exchange final : public Sampler {
public:
  Exchange(State &chain, std::shared_ptr<const Conditionals> shared)
      : Sampler(chain), target(std::move(shared)) {
    for (const Conditionals::Colour &colour : target->colours)
      scales.emplace_back(colour.members.size(), 1);
  }

private:
  struct Move {
    Cell from;
    Cell to;
    double oldFrom;
    double oldTo;
    bool inBounds;
  };

  void transferTuning(Archive &archive) override { archive(scales); }

  void move() override {
    for (std::size_t k = 0; k < scales.size(); ++k)
      update(target->colours[k], scales[k]);
  }

  Move propose(std::span<const Cell> cells, double scale) {
    const auto pick = [&](std::size_t count) {
      return static_cast<std::size_t>(state.random.uniform() * double(count));
    };
    const std::size_t first = pick(cells.size());
    const Cell to = cells[first];
    const Cell from = cells[(first + 1 + pick(cells.size() - 1)) % cells.size()];
    double amount = scale * state.random.normal();
    if (target->space == Space::Whole)
      amount = std::copysign(std::ceil(std::abs(amount)), amount);
    const auto allows = [&](Cell cell, double value) {
      return value >= target->bounds->lower[cell] && value <= target->bounds->upper[cell];
    };
    const Move move{from, to, state[from], state[to],
                    allows(to, state[to] + amount) &&
                        (from == to || allows(from, state[from] - amount))};
    if (move.inBounds) {
      state[from] = move.oldFrom - amount;
      state[to] = move.oldTo + amount;
    }
    return move;
  }

  void update(const Conditionals::Colour &colour, std::span<double> scale) {
    const std::span<const double> densities = target->evaluate(colour, state);
    current.assign(densities.begin(), densities.end());
    const std::size_t rounds = 2 + colour.members.cells.size() / colour.members.size();
    for (std::size_t round = 0; round < rounds; ++round) {
      moves.clear();
      for (std::size_t k = 0; k < scale.size(); ++k)
        moves.push_back(propose(colour.members[k], scale[k]));
      target->evaluate(colour, state);
      for (std::size_t k = 0; k < scale.size(); ++k) {
        tally.invalid += densities[k] == -INFINITY ? 1 : 0;
        const bool accepted =
            moves[k].inBounds && densities[k] - current[k] > -state.random.exponential();
        if (accepted) {
          current[k] = densities[k];
        } else {
          state[moves[k].from] = moves[k].oldFrom;
          state[moves[k].to] = moves[k].oldTo;
        }

        if (adapting > 0)
          scale[k] = std::max(scale[k] * (accepted ? 1.06 : 0.96),
                              target->space == Space::Whole ? 1 : 1e-100);
      }
    }
    colour.refresh.run(state);
  }

  std::shared_ptr<const Conditionals> target;
  std::vector<std::vector<double>> scales;
  std::vector<double> current;
  std::vector<Move> moves;
};

} // namespace

SamplerFactory exchangeSampler(Conditionals conditionals) {
  return factoryOf<Exchange>(std::move(conditionals));
}

} // namespace lacewing::runtime
