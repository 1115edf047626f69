#pragma once
#include "compiler/analysis/Dependence.h"

namespace lacewing {

/// Effects with a normal prior whose mean or precision is itself unknown. Written as it stands,
/// such a group makes a funnel that no one step size suits.
struct NormalEffects {
  /// A plate of priors: the log density is linear * x - precision * x^2 / 2, plus terms free of x.
  struct Prior {
    int origin;
    std::int64_t count;
    ir::Expr effect;
    ir::Expr precision;
    ir::Expr linear;
    /// The share of each effect in the dimension: below 1 where the effects must add up to zero.
    ir::Expr freedom = 1.0;
  };
  /// An access to the effects by another density.
  struct Use {
    int density;
    ir::Expr effect;
  };
  int unknown = 0;
  std::vector<Prior> priors;
  std::vector<Use> uses;
};

/// Nothing unless each member of `unknown` is unbounded, has a normal prior of its own that reads
/// no other member, and all its children read it directly. A centred vector whose prior is a
/// precision times a sum of squares counts too, with the same typical precision for each of its
/// elements.
[[nodiscard]] std::optional<NormalEffects> findNormalEffects(const Dependence &dependence,
                                                             int unknown);

[[nodiscard]] bool isPriorOf(const Dependence &dependence, const ir::Density &density, int unknown);
/// The other unknowns on which the prior of `unknown` depends.
[[nodiscard]] UnknownSet findParents(const Dependence &dependence, int unknown);
/// The unknowns that have none.
[[nodiscard]] UnknownSet findTopLevel(const Dependence &dependence);

} // namespace lacewing
