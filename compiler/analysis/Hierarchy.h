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

/// Nothing unless each member of `unknown` has a normal prior of its own that reads no other
/// member, and all its children read it directly.
[[nodiscard]] std::optional<NormalEffects> findNormalEffects(const Dependence &dependence,
                                                             int unknown);

/// The unknowns whose prior depends on no other unknown.
[[nodiscard]] UnknownSet findTopLevel(const Dependence &dependence);

} // namespace lacewing
