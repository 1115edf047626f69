#pragma once
#include "compiler/analysis/Dependence.h"
#include "compiler/analysis/Terms.h"

#include <map>
#include <variant>

namespace lacewing {

/// One density, as a function of a few predictors that are affine in a field.
struct FieldTerm {
  struct Predictor {
    ir::Expr value;
    /// Each statistic is a Load of the field.
    Terms entries;
  };
  int density = 0;
  std::vector<Predictor> predictors;
  /// The density's value, with placeholder(k) for predictor k.
  ir::Expr form;
  /// The one predictor in which it is not quadratic, if any.
  std::optional<int> curved;
  /// Whether it is known to be concave in that one.
  bool concave = true;
  /// What the distribution asks of that one.
  ir::Expr domain = 1.0;

  [[nodiscard]] static ir::Expr placeholder(std::size_t predictor) {
    return ir::load(-1.0 - static_cast<double>(predictor), ir::kFinite);
  }
  [[nodiscard]] static bool isPlaceholder(const ir::Expr &expr) {
    return expr.is(ir::Op::Load) && expr[0]->range.upper < 0;
  }
};

struct LatentField {
  UnknownSet unknowns;
  std::vector<FieldTerm> terms;
  /// Why each other unknown is not in it.
  std::map<int, Declined> excluded;
};

enum class FieldKind {
  /// Jointly normal given the other unknowns.
  Gaussian,
  /// Terms that are not quadratic are allowed, if each is log-concave in one predictor. The field
  /// then has one mode for each value of the other unknowns. It may hold vectors that add up to
  /// zero.
  LatentGaussian,
  /// They need not be log-concave.
  Smooth,
};

/// One density as a term of `field`, or what the density does that prevents it.
[[nodiscard]] std::variant<FieldTerm, std::string_view>
findFieldTerm(const Dependence &dependence, int density, const UnknownSet &field, FieldKind kind);

/// Any expression as a function of one predictor, which has no entries if it does not read `field`.
[[nodiscard]] std::optional<FieldTerm>
findLinearForm(const Dependence &dependence, const ir::Expr &value, const UnknownSet &field);

/// A large set of `candidates` that forms a field, found by adding the largest unknowns first.
/// Independent effects, random walks, autoregressions and multivariate normals need no catalogue:
/// each is a quadratic in its residuals.
[[nodiscard]] LatentField findField(const Dependence &dependence, const UnknownSet &candidates,
                                    FieldKind kind);

} // namespace lacewing
