#pragma once
#include "runtime/model/Routine.h"

#include <string>

namespace lacewing::runtime {

class ModelFunction;

/// An operation on whole vectors or matrices, or a random draw: what is not scalar arithmetic.
/// Matrices are square and stored by columns. An invalid operand gives NaN.
struct Intrinsic {
  using Operands = std::span<const std::span<const double>>;
  enum class Shape {
    Scalar,
    LikeFirst, ///< the result has the shape of the first operand
    Diagonal,  ///< a value for each row of the first operand
    Widened,   ///< the shape of the first operand, with one more column
    Paths,     ///< a row for each element of the second operand, and a column for each variable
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
  /// Why the operands gave NaN, to follow the name of the operand `blamed`.
  std::string (*fault)(Operands) = nullptr;
  std::size_t blamed = 0;

  /// A solver has this in place of `evaluate`. The operands from `firstVariable` on are the
  /// variables of its function, and those listed in `functionValues` are computed from them.
  void (*solve)(Operands, const ModelFunction &function, std::span<double> result) = nullptr;
  std::vector<std::size_t> functionValues;
  std::size_t firstVariable = 0;
};

[[nodiscard]] const Intrinsic *findIntrinsic(std::string_view name);

/// The calls of an intrinsic that one plate makes, with a list of cells for each instance.
struct Block {
  const Intrinsic *intrinsic = nullptr;
  std::vector<CellLists> operands;
  CellLists results;

  /// A solver needs `body`, which computes its function from its variables.
  void evaluate(State &state, std::size_t instance, const Routine *body = nullptr) const;
  /// Adjoints lie `shift` cells after their values.
  void pullBack(State &state, std::size_t instance, Cell shift) const;
};

} // namespace lacewing::runtime
