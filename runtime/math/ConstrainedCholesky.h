#pragma once
#include "runtime/math/SparseCholesky.h"

namespace lacewing::runtime {

/// The normal distribution with a sparse precision Q, confined to where some groups of elements
/// each add up to zero (C x = 0). Q may be singular across that subspace.
///
/// In the coordinates that whiten Q, the constraints are orthogonality to a few unit vectors.
class ConstrainedCholesky {
public:
  using Groups = std::vector<std::vector<std::int32_t>>;
  /// Both must outlive this.
  ConstrainedCholesky(const SparsePattern &pattern, const Groups &sums);

  [[nodiscard]] bool factorise(std::span<const double> values);
  /// Of Q on the subspace, up to a constant: log |Q| + log |C Q⁻¹ C'|.
  [[nodiscard]] double logDeterminant() const { return factor.logDeterminant() + logConstraints; }

  /// As those of SparseCholesky, with the covariance on the subspace in place of Q⁻¹.
  void solve(std::span<double> x);
  void colour(std::span<double> z);
  void colourTransposed(std::span<double> g);
  void selectedInverse(std::span<double> values);
  /// For an x in the subspace.
  void whiten(std::span<double> x) { factor.whiten(x); }

  /// Removes from a whitened vector the part that colour() ignores.
  void project(std::span<double> z) const;
  /// The squared length of that part.
  [[nodiscard]] double ignoredSquare(std::span<const double> z) const;

private:
  const Groups &groups;
  const SparsePattern &shape;
  SparseCholesky factor;
  std::vector<std::int32_t> diagonalSlots;
  std::vector<double> lifted;
  /// Orthonormal, one for each group.
  std::vector<std::vector<double>> normals;
  /// The entries of the pattern with their slots, once selectedInverse() needs them.
  std::vector<std::pair<SparsePattern::Entry, std::int32_t>> placed;
  std::size_t size;
  double logConstraints = 0;
};

} // namespace lacewing::runtime
