#include "runtime/mcmc/Slice.h"

#include "runtime/mcmc/Archive.h"
#include "runtime/mcmc/SliceWalk.h"
#include "runtime/model/Interval.h"

namespace lacewing::runtime {
namespace {

class Slice final : public Sampler {
public:
  Slice(State &chain, std::shared_ptr<const Conditionals> shared)
      : Sampler(chain), target(std::move(shared)), whole(target->space == Space::Whole) {
    for (const Conditionals::Colour &colour : target->colours)
      widths.emplace_back(colour.members.size(), 2);
  }

private:
  void transferTuning(Archive &archive) override { archive(widths); }

  void move() override {
    for (std::size_t k = 0; k < widths.size(); ++k)
      update(target->colours[k], widths[k]);
  }

  [[nodiscard]] Interval intervalOf(Cell cell) const {
    return {target->bounds->lower[cell], target->bounds->upper[cell]};
  }

  /// Sets the cell from its coordinate, and returns the log Jacobian. Leaves it alone and returns
  /// minus infinity for a value out of bounds.
  double place(Cell cell, double point) {
    const Interval interval = intervalOf(cell);
    const Interval::Image image =
        whole ? Interval::Image{std::floor(point)} : interval.constrain(point);
    if (!std::isfinite(image.value) || image.value < interval.lower || image.value > interval.upper)
      return -INFINITY;
    state[cell] = image.value;
    return image.logSlope;
  }

  void update(const Conditionals::Colour &colour, std::span<double> width) {
    const std::span<const Cell> cells = colour.members.cells;
    const std::span<const double> densities = target->evaluate(colour, state);
    walks.clear();
    for (std::size_t k = 0; k < cells.size(); ++k) {
      const double value = state[cells[k]];
      const double start =
          whole ? value + state.random.uniform() : intervalOf(cells[k]).unconstrain(value);
      const double jacobian = whole ? 0 : intervalOf(cells[k]).constrain(start).logSlope;
      walks.emplace_back(start, densities[k] + jacobian, width[k], state.random);
    }
    jacobians.resize(cells.size());
    for (std::size_t active = cells.size(); active > 0;) {
      for (std::size_t k = 0; k < cells.size(); ++k)
        if (!walks[k].done())
          jacobians[k] = place(cells[k], walks[k].point());
      target->evaluate(colour, state);
      for (std::size_t k = 0; k < cells.size(); ++k)
        if (!walks[k].done()) {
          walks[k].report(densities[k] + jacobians[k], state.random);
          active -= walks[k].done() ? 1 : 0;
        }
    }
    bool stale = false;
    for (std::size_t k = 0; k < cells.size(); ++k) {
      if (walks[k].distance() == 0) {
        place(cells[k], walks[k].point());
        stale = true;
      }
      // About three mean jumps span a slice.
      if (adapting > 0)
        width[k] =
            std::clamp(0.9 * width[k] + 0.3 * walks[k].distance(), whole ? 2 : 1e-150, 1e150);
    }
    if (stale)
      colour.refresh.run(state);
  }

  std::shared_ptr<const Conditionals> target;
  bool whole;
  std::vector<std::vector<double>> widths;
  std::vector<SliceWalk> walks;
  std::vector<double> jacobians;
};

} // namespace

SamplerFactory sliceSampler(Conditionals conditionals) {
  return factoryOf<Slice>(std::move(conditionals));
}

} // namespace lacewing::runtime
