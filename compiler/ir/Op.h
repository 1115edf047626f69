#pragma once
#include <cstdint>
#include <optional>
#include <string_view>

namespace lacewing::ir {

/// The primitives of the IR. Every value is a double; truth is 1 or 0.
enum class Op : std::uint8_t {
  Constant,
  /// A loop counter, before binding.
  Counter,
  /// An array element given by its indices, before binding.
  Read,
  /// A known value for each instance of a plate.
  Column,
  /// The cell to which a listed instance adds its result.
  Owner,
  /// The cell at base + offset. The base is known; the offset is zero unless an index is
  /// stochastic.
  Load,

  Add,
  Sub,
  /// Zero times anything is zero, as in JAGS. So `x * log(p)` needs no special case, and a branch
  /// that is not taken cannot leak NaN into a derivative.
  Mul,
  Div,
  Neg,
  Square,
  Sqrt,
  Pow,
  Min,
  Max,
  Abs,
  Floor,
  Trunc,
  /// (index, extent): index - 1 where that lies in [0, extent), and otherwise 0.
  Subscript,

  Less,
  LessEqual,
  Equal,
  And,
  Or,
  Not,
  Select,

  Exp,
  Expm1,
  Log,
  Log1p,
  Sin,
  Cos,
  Tan,
  Asin,
  Acos,
  Atan,
  Sinh,
  Cosh,
  Tanh,
  Asinh,
  Acosh,
  Atanh,
  Erfc,
  Softplus,
  Logistic,
  Log1mExp,
  NormalCdf,
  LogNormalCdf,
  NormalQuantile,
  LogGamma,
  Polygamma,
  LogGammaP,
  LogGammaQ,
  GammaQuantile,
  LogBetaCdf,
  BetaQuantile,
  BesselK,
  HurwitzZeta,
  LogStableDensity,
  StableCdf,
  LogNoncentralChiSquaredDensity,
  NoncentralChiSquaredCdf,
  NoncentralChiSquaredQuantile,
  LogNoncentralTDensity,
  NoncentralTCdf,
  NoncentralTQuantile,
};

struct OpInfo {
  Op op;
  /// Its symbol, or the name by which models and the library call it.
  std::string_view name;
  int arity;
  /// The meaning of the operation; operands past its arity are ignored.
  double (*evaluate)(double, double, double);
  /// Its name in glibc's vector maths library, if it has one.
  std::string_view vectorName = {};
};

/// For an operation that is not a leaf or an access.
[[nodiscard]] const OpInfo &info(Op op);
[[nodiscard]] std::optional<Op> findOp(std::string_view name);
[[nodiscard]] constexpr bool isArithmetic(Op op) { return op >= Op::Add; }
/// It takes a library call or a polynomial.
[[nodiscard]] constexpr bool isCostly(Op op) { return op >= Op::Exp || op == Op::Pow; }
/// It has no vector form.
[[nodiscard]] constexpr bool isSlow(Op op) { return op >= Op::NormalQuantile; }
[[nodiscard]] constexpr bool isLogical(Op op) { return op >= Op::Less && op <= Op::Not; }

} // namespace lacewing::ir
