#include "runtime/math/SparseCholesky.h"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCholesky>

#include <algorithm>
#include <numeric>

namespace lacewing::runtime {
namespace {

using Matrix = Eigen::SparseMatrix<double>;

Matrix upperTriangle(std::span<const SparsePattern::Entry> entries,
                     std::span<const std::int32_t> positions) {
  const auto size = static_cast<int>(positions.size());
  std::vector<Eigen::Triplet<double>> triplets;
  triplets.reserve(entries.size() + size);
  for (const auto &[i, j] : entries)
    triplets.emplace_back(std::min(positions[i], positions[j]),
                          std::max(positions[i], positions[j]), 1);
  for (int i = 0; i < size; ++i)
    triplets.emplace_back(i, i, 1);
  Matrix matrix(size, size);
  matrix.setFromTriplets(triplets.begin(), triplets.end());
  return matrix;
}

/// Eigen's factorisation, with its parts open to read.
struct Factor : Eigen::SimplicialLDLT<Matrix, Eigen::Upper, Eigen::NaturalOrdering<int>> {
  /// Without the unit diagonal.
  [[nodiscard]] const Matrix &lower() const { return m_matrix; }
  [[nodiscard]] const Eigen::VectorXd &diagonal() const { return m_diag; }
  void refactorise(const Matrix &matrix) { factorize_preordered<true>(matrix); }
};

} // namespace

SparsePattern::SparsePattern(std::int32_t size, std::span<const Entry> entries) : positions(size) {
  std::iota(positions.begin(), positions.end(), 0);
  Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, int> order;
  Eigen::AMDOrdering<int>()(upperTriangle(entries, positions).selfadjointView<Eigen::Upper>(),
                            order);
  for (int position = 0; position < size; ++position)
    positions[order.indices()[position]] = position;
  const Matrix upper = upperTriangle(entries, positions);
  starts.assign(upper.outerIndexPtr(), upper.outerIndexPtr() + size + 1);
  rows.assign(upper.innerIndexPtr(), upper.innerIndexPtr() + upper.nonZeros());
}

std::int32_t SparsePattern::slot(std::int32_t i, std::int32_t j) const {
  const auto [row, column] = std::minmax(positions[i], positions[j]);
  return static_cast<std::int32_t>(
      std::lower_bound(rows.begin() + starts[column], rows.begin() + starts[column + 1], row) -
      rows.begin());
}

std::vector<SparsePattern::Entry> SparsePattern::entries() const {
  std::vector<std::int32_t> variables(size());
  for (std::int32_t i = 0; i < size(); ++i)
    variables[positions[i]] = i;
  std::vector<Entry> all;
  for (std::int32_t column = 0; column < size(); ++column)
    for (std::int32_t at = starts[column]; at < starts[column + 1]; ++at)
      all.emplace_back(variables[rows[at]], variables[column]);
  return all;
}

SparsePattern::Work SparsePattern::work() const {
  const std::vector<double> ones(slotCount(), 1);
  Factor factor;
  factor.analyzePattern(Eigen::Map<const Matrix>(size(), size(), slotCount(), starts.data(),
                                                 rows.data(), ones.data()));
  Work total;
  for (int j = 0; j < size(); ++j) {
    const double height =
        2.0 + factor.lower().outerIndexPtr()[j + 1] - factor.lower().outerIndexPtr()[j];
    total.factorise += height * (height + 4) / 2;
    total.substitute += height;
  }
  return total;
}

struct SparseCholesky::Parts {
  const SparsePattern &pattern;
  Matrix matrix;
  Factor factor;
  std::vector<double> work;

  /// work becomes L⁻ᵀ work, and goes to `out` in the caller's order.
  void backSubstitute(std::span<double> out) {
    const Matrix &lower = factor.lower();
    for (int j = pattern.size(); j-- > 0;)
      for (Matrix::InnerIterator entry(lower, j); entry; ++entry)
        work[j] -= entry.value() * work[entry.index()];
    for (int i = 0; i < pattern.size(); ++i)
      out[i] = work[pattern.positions[i]];
  }
};

SparseCholesky::SparseCholesky(const SparsePattern &pattern) : parts(new Parts{pattern}) {
  const std::vector<double> ones(pattern.slotCount(), 1);
  parts->matrix = Eigen::Map<const Matrix>(pattern.size(), pattern.size(), pattern.slotCount(),
                                           pattern.starts.data(), pattern.rows.data(), ones.data());
  parts->factor.analyzePattern(parts->matrix);
  parts->work.resize(pattern.size());
}

SparseCholesky::~SparseCholesky() = default;

bool SparseCholesky::factorise(std::span<const double> values) {
  std::copy_n(values.begin(), parts->pattern.slotCount(), parts->matrix.valuePtr());
  parts->factor.refactorise(parts->matrix);
  return parts->factor.info() == Eigen::Success && (parts->factor.diagonal().array() > 0).all() &&
         parts->factor.diagonal().allFinite();
}

double SparseCholesky::logDeterminant() const {
  return parts->factor.diagonal().array().log().sum();
}

void SparseCholesky::solve(std::span<double> x) {
  colourTransposed(x);
  colour(x);
}

void SparseCholesky::colourTransposed(std::span<double> g) {
  auto &[pattern, matrix, factor, work] = *parts;
  for (int i = 0; i < pattern.size(); ++i)
    work[pattern.positions[i]] = g[i];
  for (int j = 0; j < pattern.size(); ++j) {
    const double pivot = work[j];
    for (Matrix::InnerIterator entry(factor.lower(), j); entry; ++entry)
      work[entry.index()] -= entry.value() * pivot;
    g[j] = pivot / std::sqrt(factor.diagonal()[j]);
  }
}

void SparseCholesky::whiten(std::span<double> x) {
  auto &[pattern, matrix, factor, work] = *parts;
  for (int i = 0; i < pattern.size(); ++i)
    work[pattern.positions[i]] = x[i];
  for (int j = 0; j < pattern.size(); ++j) {
    double sum = work[j];
    for (Matrix::InnerIterator entry(factor.lower(), j); entry; ++entry)
      sum += entry.value() * work[entry.index()];
    x[j] = sum * std::sqrt(factor.diagonal()[j]);
  }
}

void SparseCholesky::colour(std::span<double> z) {
  for (int j = 0; j < parts->pattern.size(); ++j)
    parts->work[j] = z[j] / std::sqrt(parts->factor.diagonal()[j]);
  parts->backSubstitute(z);
}

// Column j of the inverse S, on the pattern of L, follows from the columns after it:
//   S_ij = -sum_k S_ik L_kj  for i > j,     S_jj = 1 / D_j - sum_k L_kj S_kj.
void SparseCholesky::selectedInverse(std::span<double> values) {
  const SparsePattern &pattern = parts->pattern;
  const Matrix &lower = parts->factor.lower();
  const int *starts = lower.outerIndexPtr();
  const int *rows = lower.innerIndexPtr();
  const double *l = lower.valuePtr();
  std::vector<double> below(lower.nonZeros());
  std::vector<double> diagonal(pattern.size());
  for (int j = pattern.size(); j-- > 0;) {
    const int end = starts[j + 1];
    diagonal[j] = 1 / parts->factor.diagonal()[j];
    for (int p = starts[j]; p < end; ++p) {
      const int k = rows[p];
      below[p] -= diagonal[k] * l[p];
      // The rest of column j lies within the pattern of column k.
      for (int q = p + 1, r = starts[k]; q < end; ++q) {
        while (rows[r] != rows[q])
          ++r;
        below[q] -= below[r] * l[p];
        below[p] -= below[r] * l[q];
      }
      diagonal[j] -= below[p] * l[p];
    }
  }
  // Going through the columns of Q in order meets the entries of each column of L in order.
  std::vector<int> next(starts, starts + pattern.size());
  for (int column = 0; column < pattern.size(); ++column)
    for (int slot = pattern.starts[column]; slot < pattern.starts[column + 1]; ++slot) {
      const int row = pattern.rows[slot];
      while (row != column && rows[next[row]] != column)
        ++next[row];
      values[slot] = row == column ? diagonal[row] : below[next[row]];
    }
}

} // namespace lacewing::runtime
