#pragma once
#include "compiler/ir/Traverse.h"

namespace lacewing {

/// `coefficient * statistic`, where only the statistic involves the variables of interest. The term
/// that is free of them has the statistic 1.
struct Term {
  ir::Expr coefficient;
  ir::Expr statistic;
};
using Terms = std::vector<Term>;

/// Writes expressions as sums of terms with distinct statistics. Conjugacy, latent Gaussian
/// structure and sufficient statistics are all read off the result.
class TermCollector {
public:
  using Test = std::function<bool(const ir::Expr &)>;
  enum class Products { Keep, Expand };

  /// `involved` says whether an expression involves the variables. With Expand, products of sums
  /// are multiplied out and choices that do not involve the variables move into the coefficients.
  /// An expression that `whole` accepts is never taken apart.
  TermCollector(Test involved, Products products, Test whole = {})
      : involves(std::move(involved)), expand(products == Products::Expand),
        keepWhole(std::move(whole)) {}

  const Terms &operator()(const ir::Expr &expr);

private:
  [[nodiscard]] Terms collect(const ir::Expr &expr);
  [[nodiscard]] std::optional<Terms> multiply(const ir::Expr &a, const ir::Expr &b);
  [[nodiscard]] Terms choose(const ir::Expr &condition, const ir::Expr &yes, const ir::Expr &no);

  Test involves;
  bool expand;
  Test keepWhole;
  ir::ExprMap<Terms> known;
};

[[nodiscard]] ir::Expr sumOf(const Terms &terms);

/// Terms with known coefficients and unknown statistics.
[[nodiscard]] Terms termsInUnknowns(const ir::Expr &expr);

/// Where that at least halves a plate of `count` instances, joins those that agree on `keys` and on
/// every statistic, and adds up their known coefficients. Returns the first instance of each group;
/// `terms` are then over those.
[[nodiscard]] std::optional<std::vector<std::int32_t>>
mergeAlike(Terms &terms, std::vector<ir::Expr> keys, std::int64_t count);

} // namespace lacewing
