#include "runtime/mcmc/Conjugate.h"

#include "runtime/math/Matrix.h"
#include "runtime/random/Variates.h"

namespace lacewing::runtime {
namespace {

class Conjugate final : public Sampler {
public:
  Conjugate(State &chain, std::shared_ptr<const ConjugateModel> shared)
      : Sampler(chain), model(std::move(shared)) {}

private:
  void transferTuning(Archive &) override {}

  void move() override {
    for (const ConjugateModel::Colour &colour : model->colours) {
      for (const Cell cell : colour.members.cells)
        first(cell) = second(cell) = 0;
      colour.coefficients.run(state);
      for (std::size_t member = 0; member < colour.members.size(); ++member)
        update(colour.members[member]);
    }
    model->refresh.run(state);
  }

  double &first(Cell cell) { return state[cell + model->shifts[0]]; }
  double &second(Cell cell) { return state[cell + model->shifts[1]]; }

  void update(std::span<const Cell> cells) {
    const CellBounds &bounds = *model->bounds;
    const Cell cell = cells[0];
    draw.resize(cells.size());
    parameters.resize(cells.size());
    if (model->family == Family::Dirichlet) {
      std::ranges::transform(cells, parameters.begin(), [&](Cell share) {
        return bounds.upper[share] > 0 ? first(share) + 1 : 0;
      });
      drawDirichlet(state.random, parameters, draw);
    } else if (model->family == Family::Wishart) {
      // The log density is (df - p - 1) / 2 log det X - tr(R X) / 2.
      const int p = matrixOrder(cells.size());
      for (int i = 0; i < p; ++i)
        for (int j = 0; j < p; ++j)
          parameters[i + p * j] = -first(cells[i + p * j]) - first(cells[j + p * i]);
      drawWishart(state.random, parameters, 2 * second(cell) + p + 1, draw);
    } else {
      draw[0] = drawScalar(model->family, first(cell), second(cell),
                           {bounds.lower[cell], bounds.upper[cell]}, state[cell], state.random);
    }
    if (std::isnan(draw[0])) {
      ++tally.failures;
      return;
    }
    for (std::size_t k = 0; k < cells.size(); ++k)
      state[cells[k]] = draw[k];
  }

  std::shared_ptr<const ConjugateModel> model;
  std::vector<double> parameters;
  std::vector<double> draw;
};

} // namespace

SamplerFactory conjugateSampler(ConjugateModel model) {
  return factoryOf<Conjugate>(std::move(model));
}

} // namespace lacewing::runtime
