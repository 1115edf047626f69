#include "runtime/model/Field.h"

#include <algorithm>

namespace lacewing::runtime {
namespace {

/// An array with one element for each row, or one for all.
template <class Value>
struct Rows {
  const Value *data;
  std::ptrdiff_t stride;
  Value operator[](std::ptrdiff_t row) const { return data[row * stride]; }
};

Rows<double> rowsOf(const State &state, Series series) {
  return {&state[series.first], series.stride};
}
Rows<std::int32_t> rowsOf(const std::vector<std::int32_t> &values) {
  return {values.data(), values.size() > 1 ? 1 : 0};
}

/// out[places[row]] += term(row). A sum into one place runs in four chains.
template <class Term>
void scatter(std::int32_t rows, const std::vector<std::int32_t> &places, double *out, Term term) {
  if (places.size() > 1) {
    for (std::int32_t row = 0; row < rows; ++row)
      out[places[row]] += term(row);
    return;
  }
  double sums[4] = {};
  std::int32_t row = 0;
  for (; row + 4 <= rows; row += 4)
    for (int lane = 0; lane < 4; ++lane)
      sums[lane] += term(row + lane);
  for (; row < rows; ++row)
    sums[0] += term(row);
  out[places[0]] += (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

} // namespace

FieldStructure::FieldStructure(FieldModel description)
    : model(std::move(description)), pattern(findPattern()) {
  const std::int32_t outside = pattern.size();
  for (std::vector<Product> &group : products)
    for (auto &[left, right, slots] : group)
      for (std::int32_t row = 0; row < std::ssize(slots); ++row) {
        const std::int32_t i = rowsOf(left->index)[row];
        const std::int32_t j = rowsOf(right->index)[row];
        slots[row] = i == outside || j == outside ? pattern.slotCount() : pattern.slot(i, j);
      }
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
        const std::size_t rows = std::max(left.index.size(), right.index.size());
        group.push_back({&left, &right, std::vector<std::int32_t>(rows)});
        for (std::int32_t row = 0; row < std::int32_t(rows); ++row)
          if (const auto [i, j] = std::pair(rowsOf(left.index)[row], rowsOf(right.index)[row]);
              i != j && i < size && j < size)
            entries.emplace_back(i, j);
      }
  }
  return {size, entries};
}

Field::Field(std::shared_ptr<const FieldStructure> shared, State &memory)
    : structure(std::move(shared)), state(memory), precision(structure->pattern.slotCount() + 1),
      factor(structure->pattern) {
  model().setUp.run(state);
}

void Field::read(std::span<double> x) const {
  std::ranges::transform(model().cells, x.begin(), [&](Cell cell) { return state[cell]; });
}

void Field::write(std::span<const double> x) {
  for (std::size_t k = 0; k < size(); ++k)
    state[model().cells[k]] = x[k];
}

void Field::gradient(std::span<double> out) const {
  std::ranges::fill(out, 0);
  for (int k = 0; k < std::ssize(model().predictors); ++k) {
    const Series slope = model().predictors[k].slope;
    addTransposed(k, &state[slope.first], slope.stride, out);
  }
}

bool Field::factorise() { return factor.factorise(assemble()); }

std::span<const double> Field::assemble() {
  std::ranges::fill(precision, 0);
  for (std::size_t k = 0; k < model().curvatures.size(); ++k) {
    const FieldModel::Curvature &curvature = model().curvatures[k];
    const Rows weight = rowsOf(state, curvature.value);
    for (const auto &[left, right, slots] : structure->products[k]) {
      const Rows u = rowsOf(state, left->coefficient);
      const Rows v = rowsOf(state, right->coefficient);
      const Rows i = rowsOf(left->index);
      const Rows j = rowsOf(right->index);
      // A product of two different entries stands for its mirror image too, which meets it on the
      // diagonal.
      const double onDiagonal = left == right ? -1 : -2;
      scatter(model().predictors[curvature.a].rows, slots, precision.data(), [&](std::int32_t row) {
        return (i[row] == j[row] ? onDiagonal : -1) * weight[row] * u[row] * v[row];
      });
    }
  }
  return precision;
}

void Field::multiply(int predictor, std::span<const double> x, std::span<double> out) const {
  std::ranges::fill(out, 0);
  for (const auto &entry : model().predictors[predictor].entries) {
    const Rows coefficient = rowsOf(state, entry.coefficient);
    const Rows index = rowsOf(entry.index);
    for (std::int32_t row = 0; row < std::ssize(out); ++row)
      out[row] += coefficient[row] * x[index[row]];
  }
}

void Field::addTransposed(int predictor, const double *weights, std::int32_t stride,
                          std::span<double> x) const {
  const Rows<double> weight{weights, stride};
  for (const auto &entry : model().predictors[predictor].entries) {
    const Rows coefficient = rowsOf(state, entry.coefficient);
    scatter(model().predictors[predictor].rows, entry.index, x.data(),
            [&](std::int32_t row) { return weight[row] * coefficient[row]; });
  }
  x[size()] = 0;
}

void Field::invert() {
  covariance.resize(precision.size());
  factor.selectedInverse(covariance);
}

double Field::variance(std::int32_t index) const {
  return covariance[structure->pattern.slot(index, index)];
}

void Field::predictorVariances(int curvature, std::span<double> out) const {
  std::ranges::fill(out, 0);
  for (const auto &[left, right, slots] : structure->products[curvature]) {
    const Rows u = rowsOf(state, left->coefficient);
    const Rows v = rowsOf(state, right->coefficient);
    const Rows slot = rowsOf(slots);
    const double times = left == right ? 1 : 2;
    for (std::int32_t row = 0; row < std::ssize(out); ++row)
      out[row] += times * u[row] * v[row] * covariance[slot[row]];
  }
}

} // namespace lacewing::runtime
