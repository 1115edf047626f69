#include "compiler/analysis/Shape.h"

#include <algorithm>

namespace lacewing {

using namespace ir;

int Shape::degree(const Expr &expr) {
  if (const auto found = degrees.find(expr); found != degrees.end())
    return found->second;
  const int result = std::min(findDegree(expr), kNonlinear);
  return degrees[expr] = result;
}

int Shape::findDegree(const Expr &expr) {
  int highest = 0;
  for (const Expr &operand : expr->operands)
    highest = std::max(highest, degree(operand));
  if (highest == 0)
    return isLeaf(expr) ? 1 : 0;
  switch (expr->op) {
  case Op::Add:
  case Op::Sub:
  case Op::Neg:
    return highest;
  case Op::Mul:
  case Op::Square:
    return degree(expr[0]) + degree(expr->operands.back());
  case Op::Div:
    return degree(expr[1]) == 0 ? highest : kNonlinear;
  case Op::Select:
    return degree(expr[0]) == 0 ? highest : kNonlinear;
  default:
    return kNonlinear;
  }
}

bool Shape::bendsTimes(const Expr &factor, const Expr &expr, int sign) {
  return degree(factor) == 0 && ((factor->range.lower >= 0 && bends(expr, sign)) ||
                                 (factor->range.upper <= 0 && bends(expr, -sign)));
}

bool Shape::bends(const Expr &expr, int sign) {
  if (degree(expr) <= 1)
    return true;
  switch (expr->op) {
  case Op::Add:
    return bends(expr[0], sign) && bends(expr[1], sign);
  case Op::Sub:
    return bends(expr[0], sign) && bends(expr[1], -sign);
  case Op::Neg:
    return bends(expr[0], -sign);
  case Op::Select:
    return degree(expr[0]) == 0 && bends(expr[1], sign) && bends(expr[2], sign);
  case Op::Mul:
    if (degree(expr[0]) == 0 || degree(expr[1]) == 0)
      return bendsTimes(expr[0], expr[1], sign) || bendsTimes(expr[1], expr[0], sign);
    break;
  case Op::Div:
    if (degree(expr[1]) == 0)
      return bendsTimes(expr[1], expr[0], sign);
    if (degree(expr[0]) == 0 && expr[0]->range.upper <= 0)
      return sign < 0 && logBends(expr[1], -1);
    break;
  case Op::Square:
    if (degree(expr[0]) == 1)
      return sign > 0;
    break;
  case Op::Softplus:
    return sign > 0 && bends(expr[0], 1);
  case Op::Log:
    return degree(expr[0]) == 1 ? sign < 0 : logBends(expr[0], sign);
  case Op::Log1p:
    return sign > 0 && logBends(expr[0], 1);
  case Op::LogNormalCdf:
    return sign < 0 && bends(expr[0], -1);
  case Op::Log1mExp:
    // log(1 - exp(-exp(x))) rises and is concave, as in the complementary log-log link.
    return sign < 0 && logBends(-expr[0], -1);
  default:
    break;
  }
  return sign > 0 && logBends(expr, 1);
}

bool Shape::logBends(const Expr &expr, int sign) {
  if (degree(expr) == 0)
    return expr->range.lower >= 0;
  switch (expr->op) {
  case Op::Exp:
    return bends(expr[0], sign);
  case Op::Mul:
    return logBends(expr[0], sign) && logBends(expr[1], sign);
  case Op::Div:
    return logBends(expr[0], sign) && logBends(expr[1], -sign);
  case Op::Square:
  case Op::Sqrt:
    return logBends(expr[0], sign);
  case Op::Pow:
    return degree(expr[1]) == 0 && logBends(expr[0], sign) &&
           (expr[1]->range.lower >= 0 || logBends(expr[0], -sign));
  case Op::Add:
    return sign > 0 && logBends(expr[0], 1) && logBends(expr[1], 1);
  case Op::Logistic:
  case Op::NormalCdf:
    return sign < 0 && bends(expr[0], -1);
  case Op::Sub:
    // 1 - a / (a + b) = b / (a + b)
    if (const Expr &share = expr[1]; expr[0].is(1) && share.is(Op::Div) && share[1].is(Op::Add))
      for (const int side : {0, 1})
        if (share[1][side] == share[0])
          return logBends(share[1][1 - side], sign) && logBends(share[1], -sign);
    return false;
  default:
    return false;
  }
}

bool Shape::isMonotone(const Expr &expr) {
  if (degree(expr) <= 1)
    return true;
  const auto varies = [&](const Expr &operand) { return degree(operand) > 0; };
  if (std::ranges::count_if(expr->operands, varies) != 1)
    return false;
  const Expr &inner = *std::ranges::find_if(expr->operands, varies);
  const bool positive = inner->range.lower >= 0;
  switch (expr->op) {
  case Op::Add:
  case Op::Sub:
  case Op::Mul:
  case Op::Neg:
  case Op::Exp:
  case Op::Expm1:
  case Op::Softplus:
  case Op::Logistic:
  case Op::NormalCdf:
  case Op::LogNormalCdf:
  case Op::Tanh:
    return isMonotone(inner);
  case Op::Div:
    return (inner == expr[0] || positive) && isMonotone(inner);
  case Op::Square:
  case Op::Sqrt:
  case Op::Log:
  case Op::Log1p:
  case Op::Pow:
    return positive && isMonotone(inner);
  default:
    return false;
  }
}

} // namespace lacewing
