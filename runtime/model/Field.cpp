#include "runtime/model/Field.h"

#include "runtime/math/Products.h"

#include <algorithm>
#include <map>
#include <utility>

namespace lacewing::runtime {
namespace {

std::int32_t indexAt(const FieldModel::Predictor::Entry &entry, std::size_t row) {
  return entry.index[entry.index.size() > 1 ? row : 0];
}

double valueAt(const State &state, RowValues series, std::int32_t row) {
  return state[series.first + row * series.stride];
}

Places placesOf(std::span<const std::int32_t> indices, std::int32_t rows) {
  return indices.size() == 1 ? Places(indices[0], rows) : Places(indices);
}

/// A product of up to three series, as one number times those that differ by row.
struct RowProduct {
  double number = 1;
  const double *rows[3] = {};
  int count = 0;

  RowProduct &times(const double *values, std::int32_t stride) {
    if (stride == 0)
      number *= *values;
    else
      rows[count++] = values;
    return *this;
  }
  RowProduct &times(const State &state, RowValues series) {
    return times(&state[series.first], series.stride);
  }

  /// Replaces the first two of those by their product, which it keeps in `room`.
  void merge(std::span<double> room) {
    std::copy_n(rows[0], room.size(), room.begin());
    multiplyEach(room, {rows[1], room.size()});
    skipMerge(room);
  }
  void skipMerge(std::span<const double> room) {
    rows[0] = room.data();
    rows[1] = rows[2];
    --count;
  }

  /// These need at most two and at most one of them.
  void scatter(const Places &places, const double *ones, double *out) const {
    if (count == 2)
      places.scatterProducts(out, number, rows[0], rows[1]);
    else
      places.scatter(out, number, count == 1 ? rows[0] : ones);
  }
  void gather(const Places &places, const double *ones, const double *x, double *out) const {
    places.gatherProducts(out, number, count == 1 ? rows[0] : ones, x);
  }
};

} // namespace

FieldStructure::FieldStructure(FieldModel description)
    : model(std::move(description)), pattern(findPattern()) {
  for (const FieldModel::Predictor &predictor : model.predictors) {
    indices.emplace_back();
    for (const auto &entry : predictor.entries)
      indices.back().push_back(placesOf(entry.index, predictor.rows));
  }
  for (std::size_t k = 0; k < products.size(); ++k)
    for (Product &product : products[k]) {
      const std::int32_t rows = model.predictors[model.curvatures[k].a].rows;
      const std::vector<std::int32_t> slots = slotsOf(product, rows);
      product.slots = placesOf(slots, rows);
      for (std::int32_t row = 0; row < rows && product.left != product.right; ++row)
        if (indexAt(*product.left, row) == indexAt(*product.right, row))
          product.doubled.emplace_back(row, slots[slots.size() > 1 ? row : 0]);
    }
}

/// One for each row, or one for all. The slot after the last takes what lies outside the field.
std::vector<std::int32_t> FieldStructure::slotsOf(const Product &product, std::int32_t rows) const {
  const bool uniform = product.left->index.size() == 1 && product.right->index.size() == 1;
  std::vector<std::int32_t> slots(uniform ? 1 : rows);
  for (std::size_t row = 0; row < slots.size(); ++row) {
    const std::int32_t i = indexAt(*product.left, row);
    const std::int32_t j = indexAt(*product.right, row);
    slots[row] = std::max(i, j) == pattern.size() ? pattern.slotCount() : pattern.slot(i, j);
  }
  return slots;
}

SparsePattern FieldStructure::findPattern() {
  const auto size = static_cast<std::int32_t>(model.cells.size());
  std::vector<SparsePattern::Entry> entries;
  for (const auto &[a, b, value] : model.curvatures) {
    std::vector<Product> &group = products.emplace_back();
    for (const auto &left : model.predictors[a].entries)
      for (const auto &right : model.predictors[b].entries) {
        if (a == b && &right < &left)
          continue;
        group.push_back({&left, &right});
        for (std::size_t row = 0; row < std::max(left.index.size(), right.index.size()); ++row) {
          const SparsePattern::Entry entry(indexAt(left, row), indexAt(right, row));
          if (entry.first != entry.second && std::max(entry.first, entry.second) < size &&
              (entries.empty() || entries.back() != entry))
            entries.push_back(entry);
        }
      }
  }
  return {size, entries};
}

Field::Field(std::shared_ptr<const FieldStructure> shared, State &memory)
    : structure(std::move(shared)), state(memory), precision(structure->pattern.slotCount() + 1),
      factor(structure->pattern, structure->model.sums) {
  model().setUp.run(state);
  for (const FieldModel::Predictor &predictor : model().predictors)
    ones.resize(std::max<std::size_t>(ones.size(), predictor.rows), 1);
  scratch.resize(ones.size());
  sortProducts();
}

void Field::sortProducts() {
  std::map<std::vector<Cell>, std::vector<Varying>> byFactors;
  for (std::size_t k = 0; k < model().curvatures.size(); ++k)
    for (const FieldStructure::Product &product : structure->products[k]) {
      const FieldModel::Curvature &curvature = model().curvatures[k];
      const Varying part{&product, curvature.value, model().predictors[curvature.a].rows};
      std::vector<Cell> factors;
      bool byRow = false;
      for (const RowValues series :
           {part.weight, product.left->coefficient, product.right->coefficient})
        if (!series.fixed) {
          factors.push_back(series.first);
          byRow |= series.stride != 0;
        }
      std::ranges::sort(factors);
      (byRow ? varying : byFactors[factors]).push_back(part);
    }
  for (const auto &[factors, parts] : byFactors) {
    // The matrix is what the parts add up to with ones in place of the factors.
    std::vector<double> saved;
    for (const Cell cell : factors)
      saved.push_back(state[cell]);
    for (const Cell cell : factors)
      state[cell] = 1;
    std::ranges::fill(precision, 0);
    add(parts);
    for (std::size_t k = 0; k < factors.size(); ++k)
      state[factors[k]] = saved[k];
    Multiple &multiple = multiples.emplace_back(Multiple{factors});
    std::vector<std::int32_t> slots;
    for (std::int32_t slot = 0; slot < pattern().slotCount(); ++slot)
      if (precision[slot] != 0) {
        // A short gap costs less than the break that it would make in a run.
        const std::int32_t from =
            !slots.empty() && slot - slots.back() < 4 ? slots.back() + 1 : slot;
        for (std::int32_t at = from; at <= slot; ++at) {
          slots.push_back(at);
          multiple.values.push_back(precision[at]);
        }
      }
    multiple.slots = Places(slots);
  }
}

void Field::add(std::span<const Varying> parts) {
  std::pair<const double *, const double *> merged;
  for (const auto &[product, weight, rows] : parts) {
    const RowValues u = product->left->coefficient;
    const RowValues v = product->right->coefficient;
    RowProduct term{-1};
    term.times(state, weight).times(state, u).times(state, v);
    if (term.count == 3) {
      const std::pair pair(term.rows[0], term.rows[1]);
      if (std::exchange(merged, pair) == pair)
        term.skipMerge(scratch);
      else
        term.merge(std::span(scratch).first(rows));
    }
    term.scatter(product->slots, ones.data(), precision.data());
    for (const auto &[row, slot] : product->doubled)
      precision[slot] -=
          valueAt(state, weight, row) * valueAt(state, u, row) * valueAt(state, v, row);
  }
}

std::span<const double> Field::assemble() {
  std::ranges::fill(precision, 0);
  for (const auto &[factors, slots, values] : multiples) {
    double number = 1;
    for (const Cell cell : factors)
      number *= state[cell];
    slots.scatter(precision.data(), number, values.data());
  }
  add(varying);
  return precision;
}

bool Field::factorise() { return factor.factorise(assemble()); }

void Field::read(std::span<double> x) const { structure->cells.gather(x.data(), state.memory()); }

void Field::write(std::span<const double> x) {
  const std::vector<Cell> &cells = model().cells;
  for (std::size_t k = 0; k < cells.size(); ++k)
    state[cells[k]] = x[k];
}

void Field::gradient(std::span<double> out) const {
  std::ranges::fill(out, 0);
  for (int k = 0; k < std::ssize(model().predictors); ++k) {
    const RowValues slope = model().predictors[k].slope;
    if (!slope.fixed || slope.stride != 0 || state[slope.first] != 0)
      addTransposed(k, &state[slope.first], slope.stride, out);
  }
}

void Field::multiply(int predictor, std::span<const double> x, std::span<double> out) const {
  std::ranges::fill(out, 0);
  const Places *places = structure->indices[predictor].data();
  for (const auto &entry : model().predictors[predictor].entries)
    RowProduct()
        .times(state, entry.coefficient)
        .gather(*places++, ones.data(), x.data(), out.data());
}

void Field::addTransposed(int predictor, const double *weights, std::int32_t stride,
                          std::span<double> x) const {
  const Places *places = structure->indices[predictor].data();
  for (const auto &entry : model().predictors[predictor].entries)
    RowProduct()
        .times(weights, stride)
        .times(state, entry.coefficient)
        .scatter(*places++, ones.data(), x.data());
  x[size()] = 0;
}

void Field::invert() {
  covariance.resize(precision.size());
  factor.selectedInverse(covariance);
}

void Field::predictorVariances(int curvature, std::span<double> out) const {
  std::ranges::fill(out, 0);
  for (const FieldStructure::Product &product : structure->products[curvature]) {
    RowProduct term{product.left == product.right ? 1.0 : 2.0};
    term.times(state, product.left->coefficient).times(state, product.right->coefficient);
    if (term.count == 2)
      term.merge(std::span(scratch).first(out.size()));
    term.gather(product.slots, ones.data(), covariance.data(), out.data());
  }
}

} // namespace lacewing::runtime
