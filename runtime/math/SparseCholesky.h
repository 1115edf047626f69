#pragma once
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace lacewing::runtime {

/// Where a symmetric matrix may be non-zero, in an order that keeps its factor sparse. An entry and
/// its mirror image share one slot.
class SparsePattern {
public:
  using Entry = std::pair<std::int32_t, std::int32_t>;
  /// Entries may repeat. The diagonal is always included.
  SparsePattern(std::int32_t size, std::span<const Entry> entries);

  [[nodiscard]] std::int32_t size() const { return static_cast<std::int32_t>(positions.size()); }
  [[nodiscard]] std::int32_t slotCount() const { return starts.back(); }
  [[nodiscard]] std::int32_t slot(std::int32_t i, std::int32_t j) const;
  /// One entry for each slot that stands for any, the diagonal included.
  [[nodiscard]] std::vector<Entry> entries() const;

  /// In multiply-adds of a scalar loop.
  struct Work {
    double factorise = 0;
    /// Of one triangular solve.
    double substitute = 0;
  };
  [[nodiscard]] Work work() const;

private:
  friend class SparseCholesky;
  /// Of each variable in the order of elimination.
  std::vector<std::int32_t> positions;
  /// The reordered upper triangle, by columns.
  std::vector<std::int32_t> starts;
  std::vector<std::int32_t> rows;
};

/// Q = L D L' for matrices that share a pattern, which must outlive this.
class SparseCholesky {
public:
  explicit SparseCholesky(const SparsePattern &pattern);
  ~SparseCholesky();
  SparseCholesky(const SparseCholesky &) = delete;
  SparseCholesky &operator=(const SparseCholesky &) = delete;

  /// `values` are by slot. False unless the matrix is positive definite.
  [[nodiscard]] bool factorise(std::span<const double> values);
  [[nodiscard]] double logDeterminant() const;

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
  struct Parts;
  std::unique_ptr<Parts> parts;
};

} // namespace lacewing::runtime
