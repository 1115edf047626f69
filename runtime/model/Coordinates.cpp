#include "runtime/model/Coordinates.h"

#include "runtime/math/Matrix.h"

#include <cfloat>
#include <numbers>
#include <numeric>

namespace lacewing::runtime {
namespace {

using Cells = std::span<const Cell>;

void readSimplex(Cells cells, const State &state, double *u) {
  const auto logOf = [&](Cell cell) { return std::log(std::max(state[cell], DBL_MIN)); };
  for (std::size_t k = 0; k + 1 < cells.size(); ++k)
    u[k] = logOf(cells[k]) - logOf(cells.back());
}

/// The Jacobian is the product of all the shares.
double writeSimplex(Cells cells, const double *u, State &state) {
  const auto at = [&](std::size_t k) { return k + 1 < cells.size() ? u[k] : 0; };
  double top = 0;
  for (std::size_t k = 0; k < cells.size(); ++k)
    top = std::max(top, at(k));
  double total = 0;
  for (std::size_t k = 0; k < cells.size(); ++k)
    total += state[cells[k]] = std::exp(at(k) - top);
  double logJacobian = -std::ssize(cells) * (top + std::log(total));
  for (std::size_t k = 0; k < cells.size(); ++k) {
    state[cells[k]] = std::max(state[cells[k]] / total, DBL_MIN);
    logJacobian += at(k);
  }
  return logJacobian;
}

void pullBackSimplex(Cells cells, const State &state, Cell shift, double *gradient) {
  const auto weight = [&](Cell cell) { return state[cell] * state[cell + shift] + 1; };
  double total = 0;
  for (const Cell cell : cells)
    total += weight(cell);
  for (std::size_t k = 0; k + 1 < cells.size(); ++k)
    gradient[k] = weight(cells[k]) - state[cells[k]] * total;
}

void readCentred(Cells cells, const State &state, double *u) {
  const double shift = state[cells.back()] / (std::sqrt(std::ssize(cells)) + 1);
  for (std::size_t k = 0; k + 1 < cells.size(); ++k)
    u[k] = state[cells[k]] - shift;
}

void writeCentred(Cells cells, const double *u, State &state) {
  const double root = std::sqrt(std::ssize(cells));
  const double total = std::accumulate(u, u + cells.size() - 1, 0.0);
  for (std::size_t k = 0; k + 1 < cells.size(); ++k)
    state[cells[k]] = u[k] - total / (root * (root + 1));
  state[cells.back()] = -total / root;
}

void pullBackCentred(Cells cells, const State &state, Cell shift, double *gradient) {
  const double root = std::sqrt(std::ssize(cells));
  double common = state[cells.back() + shift] / root;
  for (const Cell cell : cells.first(cells.size() - 1))
    common += state[cell + shift] / (root * (root + 1));
  for (std::size_t k = 0; k + 1 < cells.size(); ++k)
    gradient[k] = state[cells[k] + shift] - common;
}

/// The factor of a matrix of order p, whose coordinates list its lower triangle row by row.
struct Factor {
  const double *u;
  static int index(int row, int column) { return row * (row + 1) / 2 + column; }
  double operator()(int row, int column) const {
    return row == column ? std::exp(u[index(row, row)]) : u[index(row, column)];
  }
};

void readDefinite(Cells cells, const State &state, double *u) {
  const int p = matrixOrder(cells.size());
  std::vector<double> matrix(cells.size());
  std::vector<double> factor(cells.size());
  std::ranges::transform(cells, matrix.begin(), [&](Cell cell) { return state[cell]; });
  choleskyFactor(matrix, factor);
  for (int i = 0; i < p; ++i)
    for (int j = 0; j <= i; ++j)
      u[Factor::index(i, j)] = i == j ? std::log(factor[i + p * i]) : factor[i + p * j];
}

/// The Jacobian is the product of 2 L_ii^(p - i + 1), with i from 0.
double writeDefinite(Cells cells, const double *u, State &state) {
  const int p = matrixOrder(cells.size());
  const Factor factor{u};
  double logJacobian = 0;
  for (int i = 0; i < p; ++i) {
    logJacobian += std::numbers::ln2 + (p - i + 1) * u[Factor::index(i, i)];
    for (int j = 0; j <= i; ++j) {
      double sum = 0;
      for (int k = 0; k <= j; ++k)
        sum += factor(i, k) * factor(j, k);
      state[cells[i + p * j]] = state[cells[j + p * i]] = sum;
    }
  }
  return logJacobian;
}

void pullBackDefinite(Cells cells, const double *u, const State &state, Cell shift,
                      double *gradient) {
  const int p = matrixOrder(cells.size());
  const Factor factor{u};
  for (int i = 0; i < p; ++i)
    for (int k = 0; k <= i; ++k) {
      double sum = 0;
      for (int j = k; j < p; ++j)
        sum += (state[cells[i + p * j] + shift] + state[cells[j + p * i] + shift]) * factor(j, k);
      gradient[Factor::index(i, k)] = i == k ? sum * factor(i, i) + (p - i + 1) : sum;
    }
}

} // namespace

void Coordinates::addFree(Cell first, std::int32_t count) {
  if (!parts.empty() && parts.back().kind == Part::Kind::FreeRun &&
      parts.back().first + parts.back().size == first)
    parts.back().size += count;
  else
    parts.push_back({Part::Kind::FreeRun, first, count});
  dimension += count;
}

void Coordinates::add(Space space, Cells member, const CellBounds &bounds,
                      std::optional<Cell> standIn) {
  const auto list = static_cast<Cell>(blocks.size());
  if (space == Space::Simplex || space == Space::Centred) {
    std::vector<Cell> shares; // without those that the prior holds at zero
    for (std::int32_t k = 0; k < std::ssize(member); ++k)
      if (bounds.upper[member[k]] > 0)
        shares.push_back(standIn ? *standIn + k : member[k]);
    if (shares.empty())
      return;
    blocks.add(shares);
    parts.push_back({space == Space::Simplex ? Part::Kind::Simplex : Part::Kind::Centred, list,
                     static_cast<std::int32_t>(shares.size()) - 1});
  } else if (space == Space::Definite) {
    blocks.add(member);
    parts.push_back({Part::Kind::Definite, list, Factor::index(matrixOrder(member.size()), 0)});
  } else {
    const Interval interval{bounds.lower[member[0]], bounds.upper[member[0]]};
    if (interval.unbounded()) {
      addFree(member[0], 1);
      return;
    }
    parts.push_back({Part::Kind::Bounded, member[0], 1, interval});
  }
  dimension += parts.back().size;
}

void Coordinates::read(const State &state, std::span<double> position) const {
  double *u = position.data();
  for (const Part &part : parts) {
    switch (part.kind) {
    case Part::Kind::FreeRun:
      std::copy_n(&state[part.first], part.size, u);
      break;
    case Part::Kind::Bounded:
      *u = part.interval.unconstrain(state[part.first]);
      break;
    case Part::Kind::Simplex:
      readSimplex(blocks[part.first], state, u);
      break;
    case Part::Kind::Centred:
      readCentred(blocks[part.first], state, u);
      break;
    case Part::Kind::Definite:
      readDefinite(blocks[part.first], state, u);
      break;
    }
    u += part.size;
  }
}

double Coordinates::write(std::span<const double> position, State &state) const {
  const double *u = position.data();
  double logJacobian = 0;
  for (const Part &part : parts) {
    switch (part.kind) {
    case Part::Kind::FreeRun:
      std::copy_n(u, part.size, &state[part.first]);
      break;
    case Part::Kind::Bounded: {
      const Interval::Image image = part.interval.constrain(*u);
      state[part.first] = image.value;
      logJacobian += image.logSlope;
      break;
    }
    case Part::Kind::Simplex:
      logJacobian += writeSimplex(blocks[part.first], u, state);
      break;
    case Part::Kind::Centred:
      writeCentred(blocks[part.first], u, state);
      break;
    case Part::Kind::Definite:
      logJacobian += writeDefinite(blocks[part.first], u, state);
      break;
    }
    u += part.size;
  }
  return logJacobian;
}

void Coordinates::pullBack(std::span<const double> position, const State &state, Cell shift,
                           std::span<double> gradient) const {
  std::size_t at = 0;
  for (const Part &part : parts) {
    switch (part.kind) {
    case Part::Kind::FreeRun:
      std::copy_n(&state[part.first + shift], part.size, gradient.data() + at);
      break;
    case Part::Kind::Bounded: {
      const Interval::Image image = part.interval.constrain(position[at]);
      gradient[at] = state[part.first + shift] * image.slope + image.logSlopeGradient;
      break;
    }
    case Part::Kind::Simplex:
      pullBackSimplex(blocks[part.first], state, shift, gradient.data() + at);
      break;
    case Part::Kind::Centred:
      pullBackCentred(blocks[part.first], state, shift, gradient.data() + at);
      break;
    case Part::Kind::Definite:
      pullBackDefinite(blocks[part.first], position.data() + at, state, shift,
                       gradient.data() + at);
      break;
    }
    at += part.size;
  }
}

} // namespace lacewing::runtime
