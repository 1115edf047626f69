#include "compiler/ir/Range.h"

#include <algorithm>

namespace lacewing::ir {
namespace {

constexpr double kBelowOne = 1 - DBL_EPSILON / 2;

Range negate(const Range &a) { return {-a.upper, -a.lower, a.whole, a.finite}; }

Range add(const Range &a, const Range &b) {
  const auto either = [](double sum, double unknown) { return std::isnan(sum) ? unknown : sum; };
  return {either(a.lower + b.lower, -INFINITY), either(a.upper + b.upper, INFINITY),
          a.whole && b.whole, a.finite && b.finite};
}

Range multiply(const Range &a, const Range &b) {
  const auto times = [](double x, double y) {
    // Underflow must not turn a strict sign into a zero.
    return x == 0 || y == 0 ? 0 : std::copysign(std::max(std::abs(x * y), DBL_MIN), x * y);
  };
  const auto [lower, upper] = std::minmax({times(a.lower, b.lower), times(a.lower, b.upper),
                                           times(a.upper, b.lower), times(a.upper, b.upper)});
  return {lower, upper, a.whole && b.whole, a.finite && b.finite};
}

Range reciprocal(const Range &a) {
  if (a.lower >= 0)
    return {std::max(1 / a.upper, DBL_MIN), 1 / std::abs(a.lower), false, a.finite && a.lower > 0};
  return a.upper < 0 ? negate(reciprocal(negate(a))) : Range{};
}

Range absolute(const Range &a) {
  return {std::max({0.0, a.lower, -a.upper}), std::max(-a.lower, a.upper), a.whole, a.finite};
}

/// The image of `a` under an increasing function whose values lie in [least, most].
Range increasing(Op op, const Range &a, double least, double most, bool finite) {
  const auto at = [&](double x, double unknown) {
    const double value = info(op).evaluate(x, 0, 0);
    return std::isnan(value) ? unknown : std::clamp(value, least, most);
  };
  return {at(a.lower, least), at(a.upper, most), false, a.finite && finite};
}

Range truth(bool certain, bool impossible) {
  return {certain ? 1.0 : 0.0, impossible && !certain ? 0.0 : 1.0, true, true};
}

bool isZero(const Range &a) { return a.lower == 0 && a.upper == 0; }

} // namespace

Range Range::of(double value) {
  if (std::isnan(value))
    return {};
  return {value, value, value == std::floor(value), std::isfinite(value)};
}

Range Range::hull(const Range &other) const {
  return {std::min(lower, other.lower), std::max(upper, other.upper), whole && other.whole,
          finite && other.finite};
}

Range rangeOf(Op op, std::span<const Range> operands) {
  const Range &a = operands[0];
  const Range &b = operands[std::min<std::size_t>(1, operands.size() - 1)];
  const bool finite = a.finite && b.finite;
  // The limits of these functions are reached only at an infinite argument.
  const double aboveZero = a.finite ? DBL_MIN : 0;
  switch (op) {
  case Op::Add:
    return add(a, b);
  case Op::Sub:
    return add(a, negate(b));
  case Op::Mul:
    return multiply(a, b);
  case Op::Div:
    return multiply(a, reciprocal(b));
  case Op::Neg:
    return negate(a);
  case Op::Square:
    return multiply(absolute(a), absolute(a));
  case Op::Abs:
    return absolute(a);
  case Op::Sqrt:
    return increasing(op, a, 0, INFINITY, a.lower >= 0);
  case Op::Pow:
    if (a.lower < 0)
      return {};
    return {a.lower > 0 ? DBL_MIN : 0, a.upper <= 1 && b.lower >= 0 ? 1 : INFINITY, false,
            finite && (a.lower > 0 || b.lower >= 0)};
  case Op::Min:
    return {std::min(a.lower, b.lower), std::min(a.upper, b.upper), a.whole && b.whole, finite};
  case Op::Max:
    return {std::max(a.lower, b.lower), std::max(a.upper, b.upper), a.whole && b.whole, finite};
  case Op::Floor:
  case Op::Trunc:
    return {std::floor(a.lower), op == Op::Floor ? std::floor(a.upper) : std::ceil(a.upper), true,
            a.finite};
  case Op::Subscript:
    return {0, b.upper - 1, true, true};
  case Op::Less:
    return truth(a.upper < b.lower || (a.finite && b.lower == INFINITY) ||
                     (b.finite && a.upper == -INFINITY),
                 a.lower >= b.upper);
  case Op::LessEqual:
    return truth(a.upper <= b.lower, a.lower > b.upper);
  case Op::Equal:
    return truth(false, a.upper < b.lower || b.upper < a.lower);
  case Op::And:
    return truth(a.nonzero() && b.nonzero(), isZero(a) || isZero(b));
  case Op::Or:
    return truth(a.nonzero() || b.nonzero(), isZero(a) && isZero(b));
  case Op::Not:
    return truth(isZero(a), a.nonzero());
  case Op::Select:
    return b.hull(operands[2]);
  case Op::Exp:
  case Op::Softplus:
    return increasing(op, a, aboveZero, INFINITY, true);
  case Op::Expm1:
    return increasing(op, a, a.finite ? -kBelowOne : -1, INFINITY, true);
  case Op::Log:
    return increasing(op, a, -INFINITY, INFINITY, a.lower > 0);
  case Op::Log1p:
    return increasing(op, a, -INFINITY, INFINITY, a.lower > -1);
  case Op::Logistic:
  case Op::NormalCdf:
    return increasing(op, a, aboveZero, a.finite ? kBelowOne : 1, true);
  case Op::LogNormalCdf:
    return increasing(op, a, -INFINITY, 0, true);
  case Op::Log1mExp:
    return {-INFINITY, 0, false, a.finite && a.upper < 0};
  case Op::Erfc:
    return {0, 2, false, a.finite};
  case Op::Sin:
  case Op::Cos:
  case Op::Tanh:
    return {-1, 1, false, a.finite};
  case Op::LogGamma:
    return {-INFINITY, INFINITY, false, a.finite && a.lower > 0};
  case Op::Polygamma:
    return {-INFINITY, INFINITY, false, finite && b.lower > 0};
  default:
    return {};
  }
}

} // namespace lacewing::ir
