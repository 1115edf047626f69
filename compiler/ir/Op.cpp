#include "compiler/ir/Op.h"

#include "runtime/math/Special.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace lacewing::ir {
namespace {

using namespace runtime;

#define FORMULA(formula)                                                                           \
  []([[maybe_unused]] double a, [[maybe_unused]] double b, [[maybe_unused]] double c) -> double {  \
    return formula;                                                                                \
  }

constexpr std::array kOps = std::to_array<OpInfo>({
    {Op::Add, "+", 2, FORMULA(a + b)},
    {Op::Sub, "-", 2, FORMULA(a - b)},
    {Op::Mul, "*", 2, FORMULA(a == 0 || b == 0 ? 0 : a * b)},
    {Op::Div, "/", 2, FORMULA(a / b)},
    {Op::Neg, "negate", 1, FORMULA(-a)},
    {Op::Square, "square", 1, FORMULA((a * a))},
    {Op::Sqrt, "sqrt", 1, FORMULA(std::sqrt(a))},
    {Op::Pow, "^", 2, FORMULA(std::pow(a, b)), "pow"},
    {Op::Min, "pmin", 2, FORMULA(a < b ? a : b)},
    {Op::Max, "pmax", 2, FORMULA(a > b ? a : b)},
    {Op::Abs, "abs", 1, FORMULA(std::abs(a))},
    {Op::Floor, "floor", 1, FORMULA(std::floor(a))},
    {Op::Trunc, "trunc", 1, FORMULA(std::trunc(a))},
    {Op::Subscript, "subscript", 2, FORMULA(a >= 1 && a <= b ? std::trunc(a) - 1 : 0)},
    {Op::Less, "<", 2, FORMULA(a < b)},
    {Op::LessEqual, "<=", 2, FORMULA(a <= b)},
    {Op::Equal, "==", 2, FORMULA(a == b)},
    {Op::And, "&&", 2, FORMULA(a != 0 && b != 0)},
    {Op::Or, "||", 2, FORMULA(a != 0 || b != 0)},
    {Op::Not, "!", 1, FORMULA(a == 0)},
    {Op::Select, "ifelse", 3, FORMULA(a != 0 ? b : c)},
    {Op::Exp, "exp", 1, FORMULA(std::exp(a)), "exp"},
    {Op::Expm1, "expm1", 1, FORMULA(std::expm1(a)), "expm1"},
    {Op::Log, "log", 1, FORMULA(std::log(a)), "log"},
    {Op::Log1p, "log1p", 1, FORMULA(std::log1p(a)), "log1p"},
    {Op::Sin, "sin", 1, FORMULA(std::sin(a)), "sin"},
    {Op::Cos, "cos", 1, FORMULA(std::cos(a)), "cos"},
    {Op::Tan, "tan", 1, FORMULA(std::tan(a)), "tan"},
    {Op::Asin, "asin", 1, FORMULA(std::asin(a)), "asin"},
    {Op::Acos, "acos", 1, FORMULA(std::acos(a)), "acos"},
    {Op::Atan, "atan", 1, FORMULA(std::atan(a)), "atan"},
    {Op::Sinh, "sinh", 1, FORMULA(std::sinh(a)), "sinh"},
    {Op::Cosh, "cosh", 1, FORMULA(std::cosh(a)), "cosh"},
    {Op::Tanh, "tanh", 1, FORMULA(std::tanh(a)), "tanh"},
    {Op::Asinh, "asinh", 1, FORMULA(std::asinh(a)), "asinh"},
    {Op::Acosh, "acosh", 1, FORMULA(std::acosh(a)), "acosh"},
    {Op::Atanh, "atanh", 1, FORMULA(std::atanh(a)), "atanh"},
    {Op::Erfc, "erfc", 1, FORMULA(std::erfc(a)), "erfc"},
    {Op::Softplus, "softplus", 1, FORMULA(softplus(a))},
    {Op::Logistic, "ilogit", 1, FORMULA(logistic(a))},
    {Op::Log1mExp, "log1mexp", 1, FORMULA(log1mExp(a))},
    {Op::NormalCdf, "phi", 1, FORMULA(normalCdf(a))},
    {Op::LogNormalCdf, "log_phi", 1, FORMULA(logNormalCdf(a))},
    {Op::NormalQuantile, "probit", 1, FORMULA(normalQuantile(a))},
    {Op::LogGamma, "loggam", 1, FORMULA(logGamma(a))},
    {Op::Polygamma, "polygamma", 2, FORMULA(polygamma(a, b))},
    {Op::LogGammaP, "log_gamma_p", 2, FORMULA(logGammaP(a, b))},
    {Op::LogGammaQ, "log_gamma_q", 2, FORMULA(logGammaQ(a, b))},
    {Op::GammaQuantile, "gamma_quantile", 2, FORMULA(gammaQuantile(a, b))},
    {Op::LogBetaCdf, "log_beta_cdf", 3, FORMULA(logBetaCdf(a, b, c))},
    {Op::BetaQuantile, "beta_quantile", 3, FORMULA(betaQuantile(a, b, c))},
    {Op::BesselK, "bessel_k", 2, FORMULA(besselK(a, b))},
    {Op::HurwitzZeta, "hurwitz_zeta", 2, FORMULA(hurwitzZeta(a, b))},
    {Op::LogStableDensity, "log_stable_density", 3, FORMULA(logStableDensity(a, b, c))},
    {Op::StableCdf, "stable_cdf", 3, FORMULA(stableCdf(a, b, c))},
    {Op::LogNoncentralChiSquaredDensity, "log_nchisq_density", 3,
     FORMULA(logNoncentralChiSquaredDensity(a, b, c))},
    {Op::NoncentralChiSquaredCdf, "nchisq_cdf", 3, FORMULA(noncentralChiSquaredCdf(a, b, c))},
    {Op::NoncentralChiSquaredQuantile, "nchisq_quantile", 3,
     FORMULA(noncentralChiSquaredQuantile(a, b, c))},
    {Op::LogNoncentralTDensity, "log_nt_density", 3, FORMULA(logNoncentralTDensity(a, b, c))},
    {Op::NoncentralTCdf, "nt_cdf", 3, FORMULA(noncentralTCdf(a, b, c))},
    {Op::NoncentralTQuantile, "nt_quantile", 3, FORMULA(noncentralTQuantile(a, b, c))},
});

#undef FORMULA

constexpr std::size_t row(Op op) {
  return static_cast<std::size_t>(op) - static_cast<std::size_t>(Op::Add);
}
static_assert(std::ranges::all_of(kOps, [](const OpInfo &op) { return &op == &kOps[row(op.op)]; }));

} // namespace

const OpInfo &info(Op op) { return kOps.at(row(op)); }

std::optional<Op> findOp(std::string_view name) {
  const auto *const found = std::ranges::find(kOps, name, &OpInfo::name);
  return found == kOps.end() ? std::nullopt : std::optional(found->op);
}

} // namespace lacewing::ir
