#pragma once
#include "compiler/ir/Model.h"

namespace lacewing {

/// Rewrites the forms whose meaning comes from other relations, or that take any number of
/// arguments:
///
/// - `y ~ dsum(a, b)` and `y ~ sum(a, b)` get one argument, the total.
/// - `cumulative(s, x)`, `density(s, x)` and `deviance(s, x)` name the distribution of the node s.
/// - `replicate.post(s)` and `post.p.value(s)` read a new, hidden node with that distribution.
/// - `spatial.pred` and `spatial.unipred` take on the arguments of the field that they extend.
/// - `D(x[i], t) <- ...` and `F(x) <- ...` define hidden arrays, for `ode`, `integral` and
/// `solution`.
void desugar(std::vector<ir::Relation> &relations);

} // namespace lacewing
