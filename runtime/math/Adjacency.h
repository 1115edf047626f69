#pragma once
#include <span>
#include <string>

namespace lacewing::runtime {

/// A map as GeoBUGS lists it: `adj` holds the neighbours of each area in turn, counting from 1, and
/// `num` how many each has. `weights` runs parallel to `adj`.
struct Adjacency {
  std::span<const double> weights;
  std::span<const double> adj;
  std::span<const double> num;

  /// What is wrong with it, or nothing. The weight of j for i, divided by any `scales` of i, must
  /// be the same from j's side.
  [[nodiscard]] std::string fault(std::span<const double> scales = {}) const;
  /// The rest need it to have no fault.
  [[nodiscard]] int componentCount() const;
  /// Of the matrix of weights, which `scales` make symmetric.
  void eigenvalues(std::span<const double> scales, std::span<double> out) const;
};

} // namespace lacewing::runtime
