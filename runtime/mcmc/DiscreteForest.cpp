#include "runtime/mcmc/DiscreteForest.h"

#include "runtime/math/Lanes.h"
#include "runtime/math/Limits.h"
#include "runtime/math/Vectors.h"

#include <ranges>

namespace lacewing::runtime {
namespace {

using Layer = DiscreteForest::Layer;

/// A weight this far below the largest counts as none, which keeps exp on its fast path.
constexpr double kLeastLogWeight = -300;
constexpr double kLeastWeight = 1e-130;

/// Turns the log weights of a paired table into probabilities of each node's states, and gives the
/// log of their sum for each state of the parent. An entry that is not a number has no weight.
LACEWING_VECTORISED void normalise(double *__restrict table, const Layer &layer,
                                   std::ptrdiff_t givens, double *__restrict logSums,
                                   double *__restrict sums) {
  const std::ptrdiff_t size = layer.size;
  const auto forEachRow = [&](auto visit) __attribute__((always_inline)) {
    for (std::ptrdiff_t given = 0; given < givens; ++given)
      for (std::ptrdiff_t state = 0; state < layer.states; ++state)
        for (std::ptrdiff_t n = 0; n < size; ++n)
          visit(table[(given * layer.states + state) * size + n], given * size + n);
  };
  const std::size_t count = givens * size;
  for (std::size_t k = 0; k < count; ++k) {
    logSums[k] = -kInfinity;
    sums[k] = 0;
  }
  forEachRow([&](double entry, std::ptrdiff_t k) {
    logSums[k] = entry > logSums[k] ? entry : logSums[k];
  });
  forEachRow([&](double &entry, std::ptrdiff_t k) {
    const double gap = entry - logSums[k];
    entry = gap > kLeastLogWeight ? gap : kLeastLogWeight;
  });
  exponentiate({table, count * layer.states});
  forEachRow([&](double entry, std::ptrdiff_t k) { sums[k] += entry; });
  double *shares = sums + count;
  for (std::size_t k = 0; k < count; ++k) {
    sums[k] = sums[k] > 1 ? sums[k] : 1;
    shares[k] = 1 / sums[k];
  }
  forEachRow([&](double &entry, std::ptrdiff_t k) {
    const double weight = entry > kLeastWeight ? entry : 0;
    entry = weight * shares[k];
  });
  takeLogarithms({sums, count});
  for (std::size_t k = 0; k < count; ++k)
    logSums[k] += sums[k];
}

/// Leaves in each paired table the probability of the node's state given its parent's.
double passToRoots(const std::vector<Layer> &layers, double *tables) {
  thread_local std::vector<double> scratch;
  double total = 0;
  for (const Layer &layer : layers) {
    const std::ptrdiff_t block = layer.states * layer.size;
    const std::ptrdiff_t givens = std::max(layer.parentStates, 1);
    scratch.resize(std::max<std::size_t>(scratch.size(), 3 * givens * layer.size));
    double *messages = scratch.data();
    for (std::ptrdiff_t given = 0; given < layer.parentStates; ++given)
      for (std::ptrdiff_t k = 0; k < block; ++k)
        tables[layer.paired + given * block + k] += tables[layer.single + k];
    normalise(tables + layer.paired, layer, givens, messages, messages + givens * layer.size);
    if (layer.parentStates == 0)
      total += dot(layer.copies, scratch);
    for (std::int32_t given = 0; given < layer.parentStates; ++given)
      for (std::int32_t n = 0; n < layer.size; ++n)
        tables[layer.parentEntries[n] + given * layer.parentStrides[n]] += *messages++;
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
  for (const Layer &layer : std::views::reverse(layers)) {
    if (layer.parentStates == 0) {
      weigh(tables + layer.paired, nullptr, layer.copies.data(), layer);
      continue;
    }
    const std::size_t block = std::size_t(layer.states) * layer.size;
    std::fill_n(tables + layer.single, block, 0);
    parents.resize(std::max<std::size_t>(parents.size(), layer.size));
    for (std::int32_t given = 0; given < layer.parentStates; ++given) {
      for (std::int32_t n = 0; n < layer.size; ++n)
        parents[n] = tables[layer.parentEntries[n] + given * layer.parentStrides[n]];
      weigh(tables + layer.paired + given * block, tables + layer.single, parents.data(), layer);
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
