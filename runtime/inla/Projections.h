#pragma once
#include "runtime/inla/LatentModel.h"

namespace lacewing::runtime {

/// The rows of a ProjectionSet, end to end, as one matrix A. Vectors over the field have its spare
/// element.
class Projections {
public:
  Projections(const ProjectionSet &description, Field &owner, State &memory);

  [[nodiscard]] std::size_t size() const { return total; }
  [[nodiscard]] std::vector<double> zeros() const { return std::vector<double>(total); }

  /// out = A x, and x = A' weights.
  void multiply(std::span<const double> x, std::span<double> out) const;
  void multiplyTransposed(std::span<const double> weights, std::span<double> x) const;
  /// At the field's values in the state.
  void levels(std::span<double> out) const;
  /// After Field::invert().
  void variances(std::span<double> out) const;
  /// Each row's function at centre + step * spread.
  void apply(std::span<const double> centre, double step, std::span<const double> spread,
             std::span<double> out) const;
  void apply(std::span<const double> at, std::span<double> out) const { apply(at, 0, at, out); }
  /// Whether any has a function other than the identity.
  [[nodiscard]] bool transforms() const;

  /// For likelihoods: the first derivatives that the field uses, and the second ones negated.
  void readDerivatives(std::span<double> slopes, std::span<double> precisions) const;
  void writeDerivatives(std::span<const double> slopes, std::span<const double> precisions) const;

private:
  struct Plate {
    const Projection &projection;
    int predictor;
    std::size_t first;
    std::size_t count;

    template <class Value>
    [[nodiscard]] std::span<Value> of(std::span<Value> all) const {
      return all.subspan(first, count);
    }
  };
  [[nodiscard]] double *slopesOf(const Plate &plate) const;
  [[nodiscard]] double *curvaturesOf(const Plate &plate) const;

  const ProjectionSet &set;
  Field &field;
  State &state;
  std::vector<Plate> plates;
  std::size_t total = 0;
};

} // namespace lacewing::runtime
