#include "compiler/analysis/Derivative.h"

#include <numbers>
#include <ranges>

namespace lacewing {
namespace {

using namespace ir;

Expr logGamma(const Expr &x) { return make(Op::LogGamma, {x}); }

Expr logNormalDensity(const Expr &x) {
  return -0.5 * square(x) - 0.5 * std::log(2 * std::numbers::pi);
}

Expr logGammaDensity(const Expr &shape, const Expr &x) {
  return (shape - 1.0) * log(x) - x - logGamma(shape);
}

Expr logBetaDensity(const Expr &a, const Expr &b, const Expr &x) {
  return (a - 1.0) * log(x) + (b - 1.0) * log(1.0 - x) + logGamma(a + b) - logGamma(a) -
         logGamma(b);
}

/// The derivative of `f`, a special function, in its last operand `x`.
std::optional<Expr> slopeInLast(const Expr &f, const Expr &x) {
  switch (f->op) {
  case Op::Neg:
    return -1.0;
  case Op::Square:
    return 2.0 * x;
  case Op::Sqrt:
    return 0.5 / f;
  case Op::Abs:
    return select(less(x, 0.0), -1.0, 1.0);
  case Op::Exp:
    return f;
  case Op::Expm1:
    return exp(x);
  case Op::Log:
    return 1.0 / x;
  case Op::Log1p:
    return 1.0 / (1.0 + x);
  case Op::Sin:
    return make(Op::Cos, {x});
  case Op::Cos:
    return -make(Op::Sin, {x});
  case Op::Tan:
    return 1.0 + square(f);
  case Op::Asin:
    return 1.0 / sqrt(1.0 - square(x));
  case Op::Acos:
    return -1.0 / sqrt(1.0 - square(x));
  case Op::Atan:
    return 1.0 / (1.0 + square(x));
  case Op::Sinh:
    return make(Op::Cosh, {x});
  case Op::Cosh:
    return make(Op::Sinh, {x});
  case Op::Tanh:
    return 1.0 - square(f);
  case Op::Asinh:
    return 1.0 / sqrt(square(x) + 1.0);
  case Op::Acosh:
    return 1.0 / sqrt(square(x) - 1.0);
  case Op::Atanh:
    return 1.0 / (1.0 - square(x));
  case Op::Erfc:
    return -2 * std::numbers::inv_sqrtpi * exp(-square(x));
  case Op::Softplus:
    return make(Op::Logistic, {x});
  case Op::Logistic:
    return f * (1.0 - f);
  case Op::Log1mExp:
    return -exp(x - f);
  case Op::NormalCdf:
    return exp(logNormalDensity(x));
  case Op::LogNormalCdf:
    return exp(logNormalDensity(x) - f);
  case Op::NormalQuantile:
    return exp(-logNormalDensity(f));
  case Op::LogGamma:
    return make(Op::Polygamma, {0.0, x});
  case Op::Polygamma:
    return make(Op::Polygamma, {f[0] + 1.0, x});
  case Op::LogGammaP:
    return exp(logGammaDensity(f[0], x) - f);
  case Op::LogGammaQ:
    return -exp(logGammaDensity(f[0], x) - f);
  case Op::GammaQuantile:
    return exp(-logGammaDensity(f[0], f));
  case Op::LogBetaCdf:
    return exp(logBetaDensity(f[0], f[1], x) - f);
  case Op::BetaQuantile:
    return exp(-logBetaDensity(f[0], f[1], f));
  default:
    return std::nullopt;
  }
}

} // namespace

std::optional<Expr> partial(const Expr &node, std::size_t operand) {
  const bool first = operand == 0;
  const auto indicator = [](const Expr &condition, bool wanted) {
    return select(condition, wanted ? 1.0 : 0.0, wanted ? 0.0 : 1.0);
  };
  switch (node->op) {
  case Op::Add:
    return 1.0;
  case Op::Sub:
    return first ? 1.0 : -1.0;
  case Op::Mul:
    return node[1 - operand];
  case Op::Div:
    return first ? 1.0 / node[1] : -(node * (1.0 / node[1]));
  case Op::Pow:
    return first ? node[1] * make(Op::Pow, {node[0], node[1] - 1.0}) : node * log(node[0]);
  case Op::Min:
    return indicator(less(node[0], node[1]), first);
  case Op::Max:
    return indicator(less(node[1], node[0]), first);
  case Op::Select:
    return first ? std::nullopt : std::optional(indicator(node[0], operand == 1));
  default:
    return operand + 1 == node->operands.size() ? slopeInLast(node, node[operand]) : std::nullopt;
  }
}

std::vector<Expr> operandsOfJumps(const Expr &expr) {
  std::vector<Expr> operands;
  for (const Expr &node : nodesOf({expr}))
    for (std::size_t k = 0; k < node->operands.size(); ++k)
      if (!node[k].isData() && (node.is(Op::Load) || !partial(node, k)))
        operands.push_back(node[k]);
  return operands;
}

std::vector<Adjoint> adjoints(const Expr &expr, const Expr &seed,
                              const std::function<bool(const Expr &)> &isLeaf) {
  Contains active(isLeaf);
  ExprMap<Expr> flow{{expr, seed}};
  std::vector<Adjoint> found;
  const std::vector<Expr> nodes = nodesOf({expr});
  for (const Expr &node : std::views::reverse(nodes)) {
    const auto reached = flow.find(node);
    if (reached == flow.end() || reached->second.is(0))
      continue;
    const Expr adjoint = reached->second;
    if (isLeaf(node)) {
      found.push_back({node, adjoint});
      continue;
    }
    for (std::size_t k = 0; isArithmetic(node->op) && k < node->operands.size(); ++k)
      if (const std::optional<Expr> slope = active(node[k]) ? partial(node, k) : std::nullopt)
        flow[node[k]] = flow[node[k]] + adjoint * *slope;
  }
  return found;
}

Expr derivative(const Expr &expr, const Expr &leaf) {
  const std::vector<Adjoint> found =
      adjoints(expr, 1.0, [&](const Expr &node) { return node == leaf; });
  return found.empty() ? 0.0 : found[0].value;
}

} // namespace lacewing
