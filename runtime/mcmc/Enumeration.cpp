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
  void transferTuning(Archive &) override {}

  void move() override {
    for (const Conditionals::Colour &colour : target->colours)
      update(colour);
  }

  [[nodiscard]] std::size_t valueCount(Cell cell) const {
    return static_cast<std::size_t>(upper[cell] - lower[cell]) + 1;
  }

  [[nodiscard]] std::size_t combinations(std::span<const Cell> cells) const {
    std::size_t count = 1;
    for (const Cell cell : cells)
      count *= valueCount(cell);
    return count;
  }

  /// The digits of `combination` are the cells' values.
  void set(std::span<const Cell> cells, std::size_t combination) {
    for (const Cell cell : cells.first(cells.size() - 1)) {
      state[cell] = lower[cell] + static_cast<double>(combination % valueCount(cell));
      combination /= valueCount(cell);
    }
    state[cells.back()] =
        std::min(lower[cells.back()] + static_cast<double>(combination), upper[cells.back()]);
  }

  void update(const Conditionals::Colour &colour) {
    const CellLists &members = colour.members;
    previous.clear();
    for (const Cell cell : members.cells)
      previous.push_back(state[cell]);
    std::size_t most = 0;
    for (std::size_t k = 0; k < members.size(); ++k)
      most = std::max(most, combinations(members[k]));
    table.resize(members.size() * most);
    for (std::size_t combination = 0; combination < most; ++combination) {
      for (std::size_t k = 0; k < members.size(); ++k)
        set(members[k], combination);
      const std::span<const double> densities = target->evaluate(colour, state);
      for (std::size_t k = 0; k < members.size(); ++k)
        table[k * most + combination] = densities[k];
    }
    for (std::size_t k = 0; k < members.size(); ++k) {
      const std::span<double> weights(&table[k * most], combinations(members[k]));
      const double top = std::ranges::max(weights);
      for (double &weight : weights)
        weight = weight == top && top > -INFINITY ? 1 : std::exp(weight - top);
      if (const std::size_t chosen = drawCategory(state.random, weights); chosen < weights.size()) {
        set(members[k], chosen);
        continue;
      }
      ++tally.failures;
      for (std::int32_t at = members.starts[k]; at < members.starts[k + 1]; ++at)
        state[members.cells[at]] = previous[at];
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
