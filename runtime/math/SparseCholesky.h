#pragma once
#include "runtime/math/SparsePattern.h"

namespace lacewing::runtime {

/// Q = L L' for matrices that share a pattern, which must outlive this.
class SparseCholesky {
public:
  explicit SparseCholesky(const SparsePattern &shape);
  SparseCholesky(const SparseCholesky &) = delete;
  SparseCholesky &operator=(const SparseCholesky &) = delete;

  /// `values` are by slot. False unless the matrix is positive definite.
  [[nodiscard]] bool factorise(std::span<const double> values);
  [[nodiscard]] double logDeterminant() const { return logOfDeterminant; }

  /// x becomes Q⁻¹ x.
  void solve(std::span<double> x);
  /// Independent standard normals become a draw from N(0, Q⁻¹).
  void colour(std::span<double> z);
  /// With T the matrix that colour() applies, g becomes T' g, and x becomes T⁻¹ x.
  void colourTransposed(std::span<double> g);
  void whiten(std::span<double> x);
  /// The entries of Q⁻¹ in the slots of Q (Takahashi, Fagan and Chen 1973).
  void selectedInverse(std::span<double> values);

private:
  using Batch = SparsePattern::Batch;
  void eliminate(const Batch &batch);
  void invert(const Batch &batch, const double *amongBorder);
  /// `work` becomes x in the order of elimination, then L⁻¹ work, or L⁻ᵀ work.
  void load(std::span<const double> x);
  void forward();
  void backward();
  void clearSpares();

  const SparsePattern &pattern;
  std::vector<double> storage;
  /// The factor, on a cache line within `storage`.
  double *memory;
  /// By position.
  std::vector<double> reciprocals;
  std::vector<double> work;
  /// Laid out as `memory` is.
  std::vector<double> inverse;
  double logOfDeterminant = 0;
};

} // namespace lacewing::runtime
