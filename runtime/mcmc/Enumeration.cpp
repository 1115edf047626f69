#include "runtime/mcmc/Enumeration.h"

#include "runtime/random/Variates.h"

namespace lacewing::runtime {
namespace {

class Enumeration final : public Sampler {
public:
  Enumeration(State &chain, std::shared_ptr<const Conditionals> shared)
      : Sampler(chain), target(std::move(shared)), lower(target->bounds->lower),
        upper(target->bounds->upper) {}

private:
  void move() override {
    for (const Conditionals::Colour &colour : target->colours)
      update(colour);
  }

  [[nodiscard]] std::size_t valueCount(Cell cell) const {
    return static_cast<std::size_t>(upper[cell] - lower[cell]) + 1;
  }

  void update(const Conditionals::Colour &colour) {
    const std::span<const Cell> cells = colour.members.cells;
    std::size_t most = 0;
    previous.clear();
    for (const Cell cell : cells) {
      most = std::max(most, valueCount(cell));
      previous.push_back(state[cell]);
    }
    table.resize(cells.size() * most);
    for (std::size_t value = 0; value < most; ++value) {
      for (const Cell cell : cells)
        state[cell] = std::min(lower[cell] + static_cast<double>(value), upper[cell]);
      const std::span<const double> densities = target->evaluate(colour, state);
      for (std::size_t k = 0; k < cells.size(); ++k)
        table[k * most + value] = densities[k];
    }
    for (std::size_t k = 0; k < cells.size(); ++k) {
      const std::span<double> weights(&table[k * most], valueCount(cells[k]));
      const double top = std::ranges::max(weights);
      for (double &weight : weights)
        weight = weight == top && top > -INFINITY ? 1 : std::exp(weight - top);
      const std::size_t chosen = drawCategory(state.random, weights);
      const bool failed = chosen == weights.size();
      tally.failures += failed ? 1 : 0;
      state[cells[k]] = failed ? previous[k] : lower[cells[k]] + static_cast<double>(chosen);
    }
    colour.refresh.run(state);
  }

  std::shared_ptr<const Conditionals> target;
  std::span<const double> lower;
  std::span<const double> upper;
  std::vector<double> previous;
  std::vector<double> table;
};

} // namespace

SamplerFactory enumerationSampler(Conditionals conditionals) {
  return factoryOf<Enumeration>(std::move(conditionals));
}

} // namespace lacewing::runtime
