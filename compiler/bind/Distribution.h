#pragma once
#include "compiler/bind/Lowering.h"

namespace lacewing::bind {

/// The definition that the right side of a `~` names. Throws InputError if there is none.
[[nodiscard]] const ast::Definition &findDistribution(const ir::Library &library,
                                                      const ast::Expr &call);
/// The definitions whose parameters fit the number and the names of the arguments, in order.
[[nodiscard]] std::vector<const ast::Definition *> candidatesFor(const ir::Library &library,
                                                                 const ast::Expr &call);
/// The scope of the definition that `call` comes to. Of several with one name it is the first whose
/// parameters fit and whose `when` holds; one that `means` another leads on to that.
[[nodiscard]] Scope enterDistribution(Lowering &lowering, const ast::Expr &call, Scope &caller);
/// From its `values` clause.
[[nodiscard]] ir::Space spaceOf(const ast::Definition &distribution);
/// It has a `value`, so that `~` acts as `<-` where the left side is not observed.
[[nodiscard]] bool isObservableFunction(const ast::Definition &distribution);

/// A distribution with its arguments.
class Distribution {
public:
  Distribution(Lowering &over, Scope arguments)
      : lowering(over), parameters(std::move(arguments)) {}

  /// The scope of the definition's body where its variate is `x`.
  [[nodiscard]] Scope at(const Tensor &x) const;
  /// The shape of its values.
  [[nodiscard]] std::vector<Expr> extents() const;

  /// With its conditions.
  [[nodiscard]] Expr logDensity(const Tensor &x) const;
  /// Of P(X <= x) and P(X > x), for any real x.
  [[nodiscard]] Expr logCdf(const Expr &x) const { return tail(x, "logcdf", "logsurvival"); }
  [[nodiscard]] Expr logSurvival(const Expr &x) const { return tail(x, "logsurvival", "logcdf"); }
  /// Of P(lower <= X <= upper).
  [[nodiscard]] Expr logMass(const std::optional<Expr> &lower,
                             const std::optional<Expr> &upper) const;
  /// From its `quantile`, or else by a search of its CDF.
  [[nodiscard]] Expr quantile(const Expr &p) const;
  [[nodiscard]] bool hasCdf() const;
  [[nodiscard]] bool canDraw() const;
  [[nodiscard]] std::optional<Tensor> draw() const;
  /// A draw from the distribution truncated to the bounds.
  [[nodiscard]] Expr drawBetween(const std::optional<Expr> &lower,
                                 const std::optional<Expr> &upper) const;

private:
  [[nodiscard]] bool isCount() const { return spaceOf(*parameters.definition) == ir::Space::Whole; }
  [[nodiscard]] Expr uniform() const;
  [[nodiscard]] Expr tail(const Expr &x, const std::string &name, const std::string &other) const;
  [[nodiscard]] Expr allOf(std::string_view clause, Scope &scope) const;

  Lowering &lowering;
  Scope parameters;
};

} // namespace lacewing::bind
