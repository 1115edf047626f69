#include "runtime/math/ConstrainedCholesky.h"

#include "runtime/math/Vectors.h"

#include <algorithm>
#include <cmath>

namespace lacewing::runtime {

ConstrainedCholesky::ConstrainedCholesky(const SparsePattern &pattern, const Groups &sums)
    : groups(sums), shape(pattern), factor(pattern), size(pattern.size()) {
  for (const std::vector<std::int32_t> &group : groups)
    for (const std::int32_t i : group)
      diagonalSlots.push_back(pattern.slot(i, i));
}

bool ConstrainedCholesky::factorise(std::span<const double> values) {
  // Enough to make an intrinsic prior definite, and too little to change it on the subspace.
  constexpr double kLift = 1e-9;
  if (groups.empty())
    return factor.factorise(values);
  lifted.assign(values.begin(), values.end());
  for (const std::int32_t slot : diagonalSlots)
    lifted[slot] *= 1 + kLift;
  if (!factor.factorise(lifted))
    return false;
  normals.clear();
  logConstraints = 0;
  for (const std::vector<std::int32_t> &group : groups) {
    std::vector<double> normal(size);
    for (const std::int32_t i : group)
      normal[i] = 1;
    factor.colourTransposed(normal);
    project(normal);
    const double squared = dot(normal, normal);
    logConstraints += std::log(squared);
    scale(normal, 1 / std::sqrt(squared));
    normals.push_back(std::move(normal));
  }
  return std::isfinite(logConstraints);
}

void ConstrainedCholesky::project(std::span<double> z) const {
  for (const std::vector<double> &normal : normals)
    addMultiple(z.first(size), -dot(normal, z), normal);
}

double ConstrainedCholesky::ignoredSquare(std::span<const double> z) const {
  double total = 0;
  for (const std::vector<double> &normal : normals)
    total += std::pow(dot(normal, z), 2);
  return total;
}

void ConstrainedCholesky::solve(std::span<double> x) {
  colourTransposed(x);
  colour(x);
}

void ConstrainedCholesky::colour(std::span<double> z) {
  project(z);
  factor.colour(z);
}

void ConstrainedCholesky::colourTransposed(std::span<double> g) {
  factor.colourTransposed(g);
  project(g);
}

void ConstrainedCholesky::selectedInverse(std::span<double> values) {
  factor.selectedInverse(values);
  if (placed.empty() && !groups.empty())
    for (const SparsePattern::Entry &entry : shape.entries())
      placed.emplace_back(entry, shape.slot(entry.first, entry.second));
  for (std::vector<double> removed : normals) {
    factor.colour(removed);
    for (const auto &[entry, slot] : placed)
      values[slot] -= removed[entry.first] * removed[entry.second];
  }
}

} // namespace lacewing::runtime
