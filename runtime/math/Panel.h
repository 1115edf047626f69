#pragma once
#include <cstdint>
#include <span>
#include <vector>

/// The dense kernels of a sparse Cholesky factor. Matrices are stored by rows, whose lengths are
/// padded with zeros to whole Lanes.
namespace lacewing::runtime {

inline constexpr std::int32_t kWidestPanel = 128;

/// In nanoseconds, or about as many multiply-adds of a scalar loop.
struct Work {
  double factorise = 0;
  /// Of one triangular solve.
  double substitute = 0;
};
[[nodiscard]] Work panelWork(std::int32_t width, std::int32_t height);

/// Some columns of a factor L. In memory come a square that holds their triangle, padded with the
/// identity; the rows below it; and the inverse of each 4 by 4 block of the diagonal, with its
/// transpose.
struct Panel {
  /// The first column, and the number of columns.
  std::int32_t first = 0;
  std::int32_t width = 0;
  /// Of the rows below the triangle.
  std::vector<std::int32_t> rows;
  /// Where its memory starts.
  std::int32_t offset = 0;

  [[nodiscard]] std::int32_t stride() const { return (width + 3) & -4; }
  [[nodiscard]] std::int32_t height() const { return static_cast<std::int32_t>(rows.size()); }
  [[nodiscard]] std::int32_t below() const { return offset + stride() * stride(); }
  [[nodiscard]] std::int32_t inverses() const { return below() + height() * stride(); }
  [[nodiscard]] std::int64_t end() const {
    return offset + std::int64_t(stride()) * (stride() + height() + 8);
  }

  /// Turns the columns of a matrix into those of its factor, and gives the reciprocals of the
  /// diagonal. These and the vectors below are by position, with three spare elements at the end.
  void factorise(double *memory, double *reciprocals) const;
  /// Its steps of x = L⁻¹ x, x = L⁻ᵀ x and x = L' x.
  void forward(const double *memory, double *x) const;
  void backward(const double *memory, double *x) const;
  void multiplyTransposed(const double *memory, double *x) const;
  /// Its columns of (L L')⁻¹, laid out as `memory` is, from the full square `among` of that inverse
  /// on its rows.
  void invert(const double *memory, const double *among, double *inverse,
              std::vector<double> &scratch) const;
};

/// Where the products of the rows of a matrix go: for `columns.size()` rows j from `begin`, and all
/// rows i from there on, to rowStarts[i - begin] + columns[j - begin].
struct Update {
  std::int32_t begin = 0;
  std::vector<std::int32_t> columns;
  std::vector<std::int32_t> rowStarts;
};

/// Subtracts those products. It may spoil entries above the diagonal.
void subtractProducts(const double *rows, std::ptrdiff_t stride, std::span<const Update> updates,
                      double *memory);

/// A matrix with element (i, k) at i * down + k * across.
struct Strided {
  const double *data;
  std::ptrdiff_t down;
  std::ptrdiff_t across;
};

/// out += factor C rows, where C is `count` by `inner`, and the other two have rows of `stride`.
void addCombinations(double *out, double factor, Strided c, const double *rows, std::int32_t count,
                     std::int32_t inner, std::ptrdiff_t stride);

} // namespace lacewing::runtime
