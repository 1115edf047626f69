#include "runtime/math/Panel.h"

#include "runtime/math/Lanes.h"

#include <algorithm>
#include <cmath>

namespace lacewing::runtime {
namespace {

/// The sum of each of four vectors.
LACEWING_INLINE void sumEach(const Lanes *v, Lanes &sums) {
  const Lanes low = __builtin_shufflevector(v[0], v[1], 0, 4, 2, 6) +
                    __builtin_shufflevector(v[0], v[1], 1, 5, 3, 7);
  const Lanes high = __builtin_shufflevector(v[2], v[3], 0, 4, 2, 6) +
                     __builtin_shufflevector(v[2], v[3], 1, 5, 3, 7);
  sums = __builtin_shufflevector(low, high, 0, 1, 6, 7) +
         __builtin_shufflevector(low, high, 2, 3, 4, 5);
}

/// Some rows of a matrix. Past its end the last row is repeated, which keeps tiles whole.
template <int Count>
struct Tile {
  LACEWING_INLINE Tile(const double *first, std::ptrdiff_t stride, std::ptrdiff_t available) {
#pragma GCC unroll 4
    for (std::ptrdiff_t i = 0; i < Count; ++i)
      row[i] = first + (i < available ? i : available - 1) * stride;
  }
  const double *row[Count];
};

/// products[i][j] = a.row[i] . b.row[j]. With three rows it fills the sixteen registers.
template <int Count>
LACEWING_INLINE void multiplyTiles(const Tile<Count> &a, const Tile<4> &b, std::ptrdiff_t length,
                                   Lanes *products) {
  Lanes sums[Count][4] = {};
  for (std::ptrdiff_t k = 0; k < length; k += 4) {
#pragma GCC unroll 4
    for (int j = 0; j < 4; ++j)
#pragma GCC unroll 4
      for (int i = 0; i < Count; ++i)
        sums[i][j] += lanesAt(a.row[i] + k) * lanesAt(b.row[j] + k);
  }
#pragma GCC unroll 4
  for (int i = 0; i < Count; ++i)
    sumEach(sums[i], products[i]);
}

/// out = sum of v[k] times row k of a 4 by 4 block.
LACEWING_INLINE void combineBlock(const Lanes &v, const double *block, std::ptrdiff_t stride,
                                  Lanes &out) {
  out = (v[0] * lanesAt(block) + v[1] * lanesAt(block + stride)) +
        (v[2] * lanesAt(block + 2 * stride) + v[3] * lanesAt(block + 3 * stride));
}

/// x += sum of weights[i] times row i, over `length`.
LACEWING_INLINE void addRows(double *x, const Lanes &weights, const Tile<4> &tile,
                             std::ptrdiff_t length) {
  const double a = weights[0], b = weights[1], c = weights[2], d = weights[3];
  for (std::ptrdiff_t k = length - 4; k >= 0; k -= 4)
    lanesAt(x + k) += (a * lanesAt(tile.row[0] + k) + b * lanesAt(tile.row[1] + k)) +
                      (c * lanesAt(tile.row[2] + k) + d * lanesAt(tile.row[3] + k));
}

/// Adds `factor` B' x to the panel's part of x, where B is its rows below the triangle.
LACEWING_INLINE void addFromBelow(const Panel &panel, const double *memory, double factor,
                                  const double *x, double *own) {
  const std::ptrdiff_t stride = panel.stride(), height = panel.height();
  const double *below = memory + panel.below();
  const std::int32_t *rows = panel.rows.data();
  for (std::ptrdiff_t i = 0; i < height; i += 4) {
    const Lanes weights{x[rows[i]], i + 1 < height ? x[rows[i + 1]] : 0,
                        i + 2 < height ? x[rows[i + 2]] : 0, i + 3 < height ? x[rows[i + 3]] : 0};
    addRows(own, factor * weights, {below + i * stride, stride, height - i}, stride);
  }
}

/// Factorises a 4 by 4 block in place, and writes its inverse and the transpose of that. The roots
/// come last, so that only divisions wait for each other.
LACEWING_INLINE void factoriseBlock(double *block, std::ptrdiff_t stride, double *inverses,
                                    double *reciprocals) {
  double a[4][4] = {}, unit[4][4] = {}, inverse[4][4] = {}, roots[4];
#pragma GCC unroll 4
  for (int j = 0; j < 4; ++j) {
#pragma GCC unroll 4
    for (int i = j; i < 4; ++i) {
      a[i][j] = block[i * stride + j];
#pragma GCC unroll 4
      for (int k = 0; k < j; ++k)
        a[i][j] -= a[i][k] * unit[j][k];
    }
    const double reciprocal = 1 / a[j][j];
    roots[j] = reciprocals[j] = std::sqrt(reciprocal);
#pragma GCC unroll 4
    for (int i = j + 1; i < 4; ++i)
      unit[i][j] = a[i][j] * reciprocal;
    inverse[j][j] = 1;
#pragma GCC unroll 4
    for (int k = 0; k < j; ++k)
#pragma GCC unroll 4
      for (int column = 0; column <= k; ++column)
        inverse[j][column] -= unit[j][k] * inverse[k][column];
  }
  const Lanes scales{roots[0], roots[1], roots[2], roots[3]};
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i) {
    lanesAt(block + i * stride) = Lanes{a[i][0], a[i][1], a[i][2], a[i][3]} * scales;
    lanesAt(inverses + 4 * i) =
        Lanes{inverse[i][0], inverse[i][1], inverse[i][2], inverse[i][3]} * roots[i];
    lanesAt(inverses + 16 + 4 * i) =
        Lanes{inverse[0][i], inverse[1][i], inverse[2][i], inverse[3][i]} * scales;
  }
}

} // namespace

Work panelWork(std::int32_t width, std::int32_t height) {
  const double w = (width + 3) & -4;
  const double h = height;
  const double entries = w * (w / 2 + h);
  return {20 + 12 * w + 0.6 * entries + 0.4 * h * h +
              0.06 * w * (w * w / 6 + w * h / 2 + h * h / 2),
          6 + 1.5 * w + 0.6 * h + 0.1 * entries};
}

// Crout's order, four columns at a time.
LACEWING_VECTORISED void Panel::factorise(double *memory, double *reciprocals) const {
  const std::ptrdiff_t length = stride(), total = length + height();
  double *matrix = memory + offset;
  for (std::ptrdiff_t j = width; j < length; ++j)
    matrix[j * length + j] = 1;
  for (std::ptrdiff_t j = 0; j < length; j += 4) {
    const Tile<4> pivots(matrix + j * length, length, 4);
    Lanes products[3];
    for (std::ptrdiff_t i = j; i < j + 4 && j > 0; i += 2) {
      multiplyTiles<2>({matrix + i * length, length, 2}, pivots, j, products);
      lanesAt(matrix + i * length + j) -= products[0];
      lanesAt(matrix + (i + 1) * length + j) -= products[1];
    }
    double *blockInverses = memory + inverses() + 8 * j;
    factoriseBlock(matrix + j * length + j, length, blockInverses, reciprocals + first + j);
    for (std::ptrdiff_t i = j + 4; i < total; i += 3) {
      multiplyTiles<3>({matrix + i * length, length, total - i}, pivots, j, products);
#pragma GCC unroll 3
      for (std::ptrdiff_t k = 0; k < 3; ++k)
        if (i + k < total) {
          Lanes &entries = lanesAt(matrix + (i + k) * length + j);
          combineBlock(entries - products[k], blockInverses + 16, 4, entries);
        }
    }
  }
}

LACEWING_VECTORISED void Panel::forward(const double *memory, double *x) const {
  const std::ptrdiff_t length = stride(), count = height();
  double *own = x + first;
  const Tile<1> solved(own, 0, 1);
  Lanes products[1];
  for (std::ptrdiff_t j = 0; j < length; j += 4) {
    multiplyTiles(solved, {memory + offset + j * length, length, 4}, j, products);
    combineBlock(lanesAt(own + j) - products[0], memory + inverses() + 8 * j + 16, 4,
                 lanesAt(own + j));
  }
  const double *lower = memory + below();
  const std::int32_t *places = rows.data();
  for (std::ptrdiff_t i = 0; i < count; i += 4) {
    multiplyTiles(solved, {lower + i * length, length, count - i}, length, products);
#pragma GCC unroll 4
    for (std::ptrdiff_t k = 0; k < 4; ++k)
      if (i + k < count)
        x[places[i + k]] -= products[0][k];
  }
}

LACEWING_VECTORISED void Panel::backward(const double *memory, double *x) const {
  const std::ptrdiff_t length = stride();
  double *own = x + first;
  addFromBelow(*this, memory, -1, x, own);
  for (std::ptrdiff_t j = length - 4; j >= 0; j -= 4) {
    Lanes solved;
    combineBlock(lanesAt(own + j), memory + inverses() + 8 * j, 4, solved);
    lanesAt(own + j) = solved;
    addRows(own, -solved, {memory + offset + j * length, length, 4}, j);
  }
}

LACEWING_VECTORISED void Panel::multiplyTransposed(const double *memory, double *x) const {
  const std::ptrdiff_t length = stride();
  double *own = x + first;
  for (std::ptrdiff_t j = 0; j < length; j += 4) {
    const Lanes weights = lanesAt(own + j);
    lanesAt(own + j) = Lanes{};
    addRows(own, weights, {memory + offset + j * length, length, 4}, j + 4);
  }
  addFromBelow(*this, memory, 1, x, own);
}

LACEWING_VECTORISED void subtractProducts(const double *rows, std::ptrdiff_t stride,
                                          std::span<const Update> updates, double *memory) {
  // Long rows are taken a piece at a time, which stays in the cache.
  constexpr std::ptrdiff_t kPiece = 256;
  for (std::ptrdiff_t start = 0; start < stride; start += kPiece)
    for (const Update &update : updates) {
      const std::ptrdiff_t length = stride - start < kPiece ? stride - start : kPiece;
      const double *source = rows + update.begin * stride + start;
      const std::int32_t *columns = update.columns.data();
      const std::int32_t *rowStarts = update.rowStarts.data();
      const std::ptrdiff_t width = std::ssize(update.columns);
      const std::ptrdiff_t height = std::ssize(update.rowStarts);
      for (std::ptrdiff_t i = 0; i < height; i += 3) {
        const Tile<3> left(source + i * stride, stride, height - i);
        for (std::ptrdiff_t j = 0; j < width && j < i + 3; j += 4) {
          Lanes products[3];
          multiplyTiles(left, {source + j * stride, stride, width - j}, length, products);
          const bool adjacent = j + 3 < width && columns[j + 3] == columns[j] + 3;
#pragma GCC unroll 3
          for (std::ptrdiff_t k = 0; k < 3; ++k) {
            if (i + k >= height)
              break;
            double *target = memory + rowStarts[i + k];
            if (adjacent) {
              lanesAt(target + columns[j]) -= products[k];
              continue;
            }
#pragma GCC unroll 4
            for (std::ptrdiff_t lane = 0; lane < 4; ++lane)
              if (j + lane < width)
                target[columns[j + lane]] -= products[k][lane];
          }
        }
      }
    }
}

namespace {

/// Four rows of addCombinations, over `Vectors` Lanes.
template <int Vectors>
LACEWING_INLINE void combineTile(double *out, double factor, const Tile<4> &c,
                                 std::ptrdiff_t across, const double *rows, std::ptrdiff_t count,
                                 std::ptrdiff_t inner, std::ptrdiff_t stride) {
  Lanes sums[4][Vectors] = {};
  for (std::ptrdiff_t k = 0; k < inner; ++k) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i)
#pragma GCC unroll 4
      for (int v = 0; v < Vectors; ++v)
        sums[i][v] += c.row[i][k * across] * lanesAt(rows + k * stride + 4 * v);
  }
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i)
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v)
      if (i < count)
        lanesAt(out + i * stride + 4 * v) += factor * sums[i][v];
}

} // namespace

LACEWING_VECTORISED void addCombinations(double *out, double factor, Strided c, const double *rows,
                                         std::int32_t count, std::int32_t inner,
                                         std::ptrdiff_t stride) {
  for (std::ptrdiff_t i = 0; i < count; i += 4) {
    const Tile<4> tile(c.data + i * c.down, c.down, count - i);
    std::ptrdiff_t j = 0;
    for (; j + 8 <= stride; j += 8)
      combineTile<2>(out + i * stride + j, factor, tile, c.across, rows + j, count - i, inner,
                     stride);
    if (j < stride)
      combineTile<1>(out + i * stride + j, factor, tile, c.across, rows + j, count - i, inner,
                     stride);
  }
}

// With W the inverse of the triangle, B the rows below it, U = B W and S = among, the inverse has
// -S U below the square, and W' W + U' S U in it.
void Panel::invert(const double *memory, const double *among, double *inverse,
                   std::vector<double> &scratch) const {
  const std::int32_t length = stride(), count = height();
  scratch.assign(std::size_t(length) * (length + count + 4), 0);
  double *w = scratch.data();
  double *u = w + length * length;
  double *pending = u + count * length;
  for (std::int32_t j = 0; j < length; j += 4) {
    std::fill_n(pending, 4 * length, 0);
    for (std::int32_t k = 0; k < 4; ++k)
      pending[k * length + j + k] = 1;
    addCombinations(pending, -1, {memory + offset + j * length, length, 1}, w, 4, j, length);
    addCombinations(w + j * length, 1, {memory + inverses() + 8 * j, 4, 1}, pending, 4, 4, length);
  }
  std::fill(inverse + offset, inverse + inverses(), 0);
  addCombinations(u, 1, {memory + below(), length, 1}, w, count, width, length);
  addCombinations(inverse + below(), -1, {among, count, 1}, u, count, count, length);
  addCombinations(inverse + offset, 1, {w, 1, length}, w, width, width, length);
  addCombinations(inverse + offset, -1, {u, 1, length}, inverse + below(), width, count, length);
}

} // namespace lacewing::runtime
