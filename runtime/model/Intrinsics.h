#pragma once
#include "runtime/model/Routine.h"

#include <string_view>

namespace lacewing::runtime {

/// An operation on whole vectors or matrices, or a random draw: what is not scalar arithmetic.
/// Matrices are square and stored by columns. An invalid operand gives NaN.
struct Intrinsic {
  using Operands = std::span<const std::span<const double>>;
  enum class Shape {
    Scalar,
    LikeFirst, ///< the result has the shape of the first operand
  };

  std::string_view name;
  /// The rank that each operand must have.
  std::vector<int> ranks;
  Shape shape;
  bool random;
  void (*evaluate)(Operands, std::span<double> result, Random &);
  /// Gives the adjoint of the first operand from that of the result. Null where there is none.
  void (*pullBack)(std::span<const double> operand, std::span<const double> result,
                   std::span<const double> resultAdjoint, std::span<double> adjoint) = nullptr;
  /// What makes an operand invalid.
  std::string_view requirement = "is not valid here";
};

[[nodiscard]] const Intrinsic *findIntrinsic(std::string_view name);

/// The calls of an intrinsic that one plate makes, with a list of cells for each instance.
struct Block {
  const Intrinsic *intrinsic = nullptr;
  std::vector<CellLists> operands;
  CellLists results;

  void evaluate(State &state, std::size_t instance) const;
  /// Adjoints lie `shift` cells after their values.
  void pullBack(State &state, std::size_t instance, Cell shift) const;
};

} // namespace lacewing::runtime
