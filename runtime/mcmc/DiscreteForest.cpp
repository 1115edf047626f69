#include "runtime/mcmc/DiscreteForest.h"

#include "runtime/math/Lanes.h"
#include "runtime/math/Limits.h"
#include "runtime/math/Vectors.h"

namespace lacewing::runtime {
namespace {

using Layer = DiscreteForest::Layer;

/// A weight this far below the largest counts as none, which keeps exp on its fast path.
constexpr double kLeastLogWeight = -300;
constexpr double kLeastWeight = 1e-130;
/// Nodes are taken so many at a time that their rows stay in cache.
constexpr std::int32_t kBatch = 256;

/// Turns the log weights of each node's states into probabilities, and gives the log of their sum.
/// An entry that is not a number has no weight.
LACEWING_VECTORISED void normalise(double *__restrict rows, std::int32_t states,
                                   std::ptrdiff_t stride, std::int32_t count,
                                   double *__restrict logSums) {
  double sums[kBatch];
  for (std::int32_t n = 0; n < count; ++n) {
    logSums[n] = -kInfinity;
    sums[n] = 0;
  }
  for (double *row = rows; row < rows + states * stride; row += stride)
    for (std::int32_t n = 0; n < count; ++n)
      logSums[n] = row[n] > logSums[n] ? row[n] : logSums[n];
  for (double *row = rows; row < rows + states * stride; row += stride) {
    for (std::int32_t n = 0; n < count; ++n) {
      const double gap = row[n] - logSums[n];
      row[n] = gap > kLeastLogWeight ? gap : kLeastLogWeight;
    }
    exponentiate({row, std::size_t(count)});
    for (std::int32_t n = 0; n < count; ++n)
      sums[n] += row[n];
  }
  double shares[kBatch];
  for (std::int32_t n = 0; n < count; ++n) {
    sums[n] = sums[n] > 1 ? sums[n] : 1;
    shares[n] = 1 / sums[n];
  }
  for (double *row = rows; row < rows + states * stride; row += stride)
    for (std::int32_t n = 0; n < count; ++n) {
      const double weight = row[n] > kLeastWeight ? row[n] : 0;
      row[n] = weight * shares[n];
    }
  takeLogarithms({sums, std::size_t(count)});
  for (std::int32_t n = 0; n < count; ++n)
    logSums[n] += sums[n];
}

/// Leaves in each paired table the probability of the node's state given its parent's.
double passToRoots(const std::vector<Layer> &layers, double *tables) {
  double total = 0;
  double messages[kBatch];
  for (const Layer &layer : layers) {
    const std::size_t block = std::size_t(layer.states) * layer.size;
    for (std::int32_t given = 0; given < std::max(layer.parentStates, 1); ++given) {
      double *rows = tables + layer.paired + given * block;
      if (layer.parentStates > 0)
        addMultiple({rows, block}, 1, {tables + layer.single, block});
      for (std::int32_t first = 0; first < layer.size; first += kBatch) {
        const std::int32_t count = std::min(kBatch, layer.size - first);
        normalise(rows + first, layer.states, layer.size, count, messages);
        if (layer.parentStates == 0)
          total += dot({messages, std::size_t(count)}, std::span(layer.copies).subspan(first));
        else
          for (std::int32_t n = first; n < first + count; ++n)
            tables[layer.parentEntries[n] + given * layer.parentStrides[n]] += messages[n - first];
      }
    }
  }
  return total;
}

/// Multiplies each row of `paired` by `weights`, and adds it to that of `single` if there is one.
LACEWING_VECTORISED void weigh(double *__restrict paired, double *__restrict single,
                               const double *__restrict weights, const Layer &layer) {
  const std::ptrdiff_t size = layer.size;
  for (std::ptrdiff_t row = 0; row < layer.states * size; row += size) {
    for (std::ptrdiff_t n = 0; n < size; ++n)
      paired[row + n] *= weights[n];
    if (single)
      for (std::ptrdiff_t n = 0; n < size; ++n)
        single[row + n] += paired[row + n];
  }
}

} // namespace

double DiscreteForest::sum(double *tables) const {
  const double total = passToRoots(layers, tables);
  thread_local std::vector<double> parents;
  for (auto layer = layers.rbegin(); layer != layers.rend(); ++layer) {
    if (layer->parentStates == 0) {
      weigh(tables + layer->paired, nullptr, layer->copies.data(), *layer);
      continue;
    }
    const std::size_t block = std::size_t(layer->states) * layer->size;
    std::fill_n(tables + layer->single, block, 0);
    parents.resize(std::max<std::size_t>(parents.size(), layer->size));
    for (std::int32_t given = 0; given < layer->parentStates; ++given) {
      for (std::int32_t n = 0; n < layer->size; ++n)
        parents[n] = tables[layer->parentEntries[n] + given * layer->parentStrides[n]];
      weigh(tables + layer->paired + given * block, tables + layer->single, parents.data(), *layer);
    }
  }
  return total;
}

void DiscreteForest::draw(double *tables, State &state) const {
  passToRoots(layers, tables);
  for (const Variable &variable : variables) {
    const Layer &layer = layers[variable.layer];
    std::ptrdiff_t given = 0;
    if (variable.parent >= 0)
      given = static_cast<std::ptrdiff_t>(state[variables[variable.parent].cell] -
                                          variables[variable.parent].least);
    const double *shares =
        tables + layer.paired + given * layer.states * layer.size + variable.node;
    double left = state.random.uniform();
    std::int32_t chosen = 0;
    for (std::int32_t k = 0; k < layer.states; ++k) {
      const double share = shares[k * layer.size];
      chosen = left > 0 && share > 0 ? k : chosen;
      left -= share;
    }
    state[variable.cell] = variable.least + chosen;
  }
}

} // namespace lacewing::runtime
